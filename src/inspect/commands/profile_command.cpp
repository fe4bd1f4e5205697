// The VM takes the samples itself. This starts it, waits, and fetches the result.
#include <csignal>
#include <cstring>

#include "base/text.h"
#include "inspect/commands/results.h"
#include "inspect/targets/attach_client.h"
#include "inspect/targets/target.h"

namespace bromo::inspect {
namespace {

// An interrupt ends the wait, and the profile is still written.
void wait_for(uint32_t seconds) {
  sigset_t interrupt;
  sigemptyset(&interrupt);
  sigaddset(&interrupt, SIGINT);
  sigprocmask(SIG_BLOCK, &interrupt, nullptr);
  constexpr timespec kSecond{.tv_sec = 1};
  for (uint32_t done = 0; done < seconds && sigtimedwait(&interrupt, nullptr, &kSecond) < 0;) {
    show_progress("Sampling", ++done, seconds);
  }
  sigprocmask(SIG_UNBLOCK, &interrupt, nullptr);
}

// By its files, because reading its memory takes more rights than attaching does.
bool has_jvm(int process) {
  return read_file(format("/proc/{}/maps", process)).value_or("").find("/libjvm.so") !=
         std::string::npos;
}

}  // namespace

void write_profile(const Request& request) {
  const auto process = parse_process_id(request.target);
  if (process.value_or(0) <= 0) fail("{} is not a process id", request.target);
  if (kill(*process, 0) != 0) fail("cannot reach process {}: {}", *process, std::strerror(errno));
  if (!has_jvm(*process)) fail("process {} is not a Bromo VM", *process);

  ResultFile file{request};
  const AttachClient vm{*process};
  if (vm.run("VM.version").find("Bromo") == std::string::npos)
    fail("process {} is not a Bromo VM", *process);
  vm.run(format("Profiler.start event={} hertz={} seconds={}", request.event, request.hertz,
                request.seconds));
  wait_for(request.seconds);
  file.write(vm.run(request.file.ends_with(".html") ? "Profiler.stop html" : "Profiler.stop"));
  file.finish();
}

}  // namespace bromo::inspect
