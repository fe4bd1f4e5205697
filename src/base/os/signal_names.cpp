#include "base/os/signal_names.h"

#include <csignal>
#include <iterator>

namespace bromo {

const char* signal_name(int signal) {
  static constexpr const char* kNames[] = {
      "",     "HUP",  "INT",  "QUIT", "ILL",    "TRAP",   "ABRT",  "BUS",  "FPE",  "KILL", "USR1",
      "SEGV", "USR2", "PIPE", "ALRM", "TERM",   "STKFLT", "CHLD",  "CONT", "STOP", "TSTP", "TTIN",
      "TTOU", "URG",  "XCPU", "XFSZ", "VTALRM", "PROF",   "WINCH", "IO",   "PWR",  "SYS"};
  static_assert(SIGBUS == 7 && SIGCHLD == 17 && SIGSYS + 1 == std::size(kNames));
  return signal > 0 && signal <= SIGSYS ? kNames[signal] : "";
}

}  // namespace bromo
