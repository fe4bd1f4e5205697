#include "vm/signals/error_actions.h"

#include <unistd.h>

#include <csignal>
#include <cstdlib>

#include "api/diagnostics/inspection.h"
#include "api/jfr/jfr.h"
#include "base/embedder_hooks.h"
#include "base/options/options.h"
#include "base/options/vm_output.h"
#include "base/text.h"
#include "cache/application/application_cache.h"
#include "vm/signals/signal_chain.h"

namespace bromo::vm {
namespace {

constexpr int kOutOfMemoryStatus = 3;

void run_commands(const char* option, std::string_view commands) {
  for (const std::string_view line : split(commands, '\n')) {
    print(vm_output(), "# -XX:{}=\"{}\"\n", option, line);
    for (const std::string_view pattern : split(line, ';')) {
      const std::string command = with_process_id(pattern);
      print(vm_output(), "#   Executing /bin/sh -c \"{}\"...\n", command);
      // NOLINTNEXTLINE(cert-env33-c): the user wrote it for a shell.
      if (std::system(command.c_str()) == -1) print(vm_output(), "#   The shell could not start\n");
    }
  }
}

}  // namespace

void act_on_out_of_memory(Thread& thread, std::string_view message) {
  diagnostics::dump_heap_on_out_of_memory(thread, message);
  static bool has_acted = false;
  if (atomic_exchange(has_acted, true)) return;
  jfr::dump_on_out_of_memory(thread);
  if (!options().on_out_of_memory.empty()) {
    const BlockedScope blocked{thread};  // A command may well attach to this process.
    print(vm_output(), "#\n# java.lang.OutOfMemoryError: {}\n", message);
    run_commands("OnOutOfMemoryError", options().on_out_of_memory);
  }
  if (options().crash_on_out_of_memory) {
    print(vm_output(), "Aborting due to java.lang.OutOfMemoryError: {}\n", message);
    fatal("java.lang.OutOfMemoryError: {}", message);
  }
  if (options().exit_on_out_of_memory) {
    print(vm_output(), "Terminating due to java.lang.OutOfMemoryError: {}\n", message);
    _exit(kOutOfMemoryStatus);
  }
}

void end_after_crash() {
  static bool has_acted = false;
  if (!atomic_exchange(has_acted, true)) {
    jfr::dump_on_crash();
    alarm(0);  // The limit on the report's time does not apply to a debugger.
    cache::discard_application_cache();
    run_commands("OnError", options().on_error);
    if (embedder_hooks.abort != nullptr) embedder_hooks.abort();
  }
  if (!options().core_dump_on_crash) _exit(1);
  restore_default_action(SIGABRT);
  std::abort();
}

}  // namespace bromo::vm
