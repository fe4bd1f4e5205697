// AddressSanitizer keeps its tables for low addresses from just under 2 GB up, which is where the
// inspector has to map the Java heap. Nothing that it guards lies that low, so a child gives those
// tables up. Checks of the VM's memory then read zeros from the inspector's sparse file, and pass.
#include "fuzzers/inspector_child.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <csignal>
#include <cstring>
#include <span>

#include <string_view>
#include "base/check.h"
#include "layout/objects/region.h"

extern "C" {
// libFuzzer's counters. Both are null without it.
[[gnu::weak]] extern char __start___sancov_cntrs[], __stop___sancov_cntrs[];
[[gnu::weak]] void* __asan_get_report_address();
[[gnu::weak]] void __ubsan_get_current_report_data(const char** kind, const char** message,
                                                   const char** file, unsigned* line,
                                                   unsigned* column, char** address);
void* __memmove_chk(void* to, const void* from, size_t bytes, size_t room);
[[gnu::weak]] void* __real___asan_memcpy(void* to, const void* from, size_t bytes);
[[gnu::weak]] void* __real___asan_memmove(void* to, const void* from, size_t bytes);
}

namespace bromo::fuzzers {
namespace {

constexpr Address kLowTables = kHeapOffset - 64 * kKiB;

std::span<char> counters() { return {__start___sancov_cntrs, __stop___sancov_cntrs}; }

char* const child_counters = static_cast<char*>(mmap(
    nullptr, counters().size() + 1, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0));
bool is_child = false;

bool is_in_vm(const void* address) { return address_of(address) < kHeapLimit; }

// The sanitizer takes any long range in the heap's first regions for an error.
void* copy(void* to, const void* from, size_t bytes, decltype(__real___asan_memcpy) checked) {
  static volatile size_t unbounded = SIZE_MAX;  // Or the compiler would make it a checked call.
  return is_in_vm(to) || is_in_vm(from) ? __memmove_chk(to, from, bytes, unbounded)
                                        : checked(to, from, bytes);
}

}  // namespace

void begin_child(unsigned cpu_seconds) {
  is_child = true;
  munmap(at_address<void>(kLowTables), kHeapLimit - kLowTables);
  const rlimit limit{cpu_seconds, cpu_seconds};
  BROMO_CHECK(setrlimit(RLIMIT_CPU, &limit) == 0);
  BROMO_CHECK(dup2(open("/dev/null", O_WRONLY), STDOUT_FILENO) == STDOUT_FILENO);
  std::signal(SIGXFSZ, SIG_DFL);
  std::signal(SIGINT, SIG_IGN);  // It is for the parent.
}

void end_child(int status) {
  if (is_child && !counters().empty()) {
    std::memmove(child_counters, counters().data(), counters().size());
  }
  while (true) syscall(SYS_exit_group, is_child && status == 1 ? kRefused : status);
}

void adopt_child_coverage() {
  if (!counters().empty()) std::memmove(counters().data(), child_counters, counters().size());
}

}  // namespace bromo::fuzzers

extern "C" {
void* __wrap___asan_memcpy(void* to, const void* from, size_t bytes) {
  return bromo::fuzzers::copy(to, from, bytes, __real___asan_memcpy);
}
void* __wrap___asan_memmove(void* to, const void* from, size_t bytes) {
  return bromo::fuzzers::copy(to, from, bytes, __real___asan_memmove);
}

// A damaged link may lead to an address whose "table" is the Java heap. That is no finding.
[[gnu::visibility("default")]] void __asan_on_error() {
  const bool is_mistaken = bromo::fuzzers::is_in_vm(__asan_get_report_address());
  if (bromo::fuzzers::is_child && is_mistaken) bromo::fuzzers::end_child(1);
}

// Nor is a null link to a class file: the inspector faults on it and recovers. Its own files are
// compiled without that check, but the views of class files have it for the other targets.
[[gnu::visibility("default")]] void __ubsan_on_report() {
  const char *kind, *message, *file;
  unsigned line, column;
  char* address;
  __ubsan_get_current_report_data(&kind, &message, &file, &line, &column, &address);
  if (bromo::fuzzers::is_child && std::string_view{kind}.starts_with("null"))
    bromo::fuzzers::end_child(1);
}
}
