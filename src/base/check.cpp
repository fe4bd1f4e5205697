#include "base/check.h"

#include <cstdio>
#include <cstdlib>

namespace bromo {
namespace {

void (*crash_reporter)(std::string_view) = nullptr;

}  // namespace

void set_crash_reporter(void (*reporter)(std::string_view)) { crash_reporter = reporter; }

void fatal_error(std::string_view message) {
  print(stderr, "Bromo: fatal error: {}\n", message);
  // The reporter is cleared first, so that a failure inside it does not run it again.
  if (auto* reporter = __atomic_exchange_n(&crash_reporter, nullptr, __ATOMIC_ACQ_REL)) {
    reporter(message);
  }
  std::abort();
}

void exit_for_lack_of_memory(const char* purpose) {
  std::fprintf(
      stderr,
      "There is insufficient memory for the Java Runtime Environment to continue: no room for %s.\n"
      "See ulimit -v, ulimit -d, vm.overcommit_memory and vm.max_map_count.\n",
      purpose);
  std::_Exit(EXIT_FAILURE);
}

void check_failed(const char* condition, const char* file, int line) {
  fatal("{}:{}: check failed: {}", file, line, condition);
}

}  // namespace bromo
