#include <sys/time.h>

#include <csignal>

#include "fuzzers/fuzzer.h"

namespace {

// Of the processor's time: by the clock, a busy machine would look like a hang.
constexpr itimerval kPatience{.it_value = {.tv_sec = 20}};
constexpr itimerval kNever{};

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  [[maybe_unused]] static const auto earlier =
      std::signal(SIGPROF, [](int) { bromo::fatal("this input takes too long"); });
  setitimer(ITIMER_PROF, &kPatience, nullptr);
  bromo::fuzzers::try_input({data, size});
  setitimer(ITIMER_PROF, &kNever, nullptr);
  return 0;
}
