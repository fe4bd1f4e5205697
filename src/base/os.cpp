#include "base/os.h"

#include <linux/futex.h>
#include <sched.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <climits>
#include <cstring>
#include <ctime>

#include "base/check.h"

namespace bromo::os {
namespace {

constexpr int kLazyPrivate = MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE;

int64_t read_clock(clockid_t clock) {
  timespec now{};
  if (clock_gettime(clock, &now) != 0) return -1;
  return now.tv_sec * kNanosPerSecond + now.tv_nsec;
}

const int64_t load_time = read_clock(CLOCK_MONOTONIC);

}  // namespace

int64_t monotonic_nanos() { return read_clock(CLOCK_MONOTONIC); }
int64_t wall_clock_nanos() { return read_clock(CLOCK_REALTIME); }
int64_t start_nanos() { return load_time; }

int64_t deadline_after(int64_t nanos) {
  int64_t deadline = 0;
  // However long a timed wait is, it has a deadline: the thread's state tells the two apart.
  constexpr int64_t kLatest = kNoDeadline - 1;
  if (__builtin_add_overflow(monotonic_nanos(), nanos, &deadline)) return kLatest;
  return std::min(deadline, kLatest);
}

int64_t deadline_of_timeout(int64_t millis) {
  if (millis <= 0) return kNoDeadline;
  return deadline_after(std::min(millis, INT64_MAX / kNanosPerMilli) * kNanosPerMilli);
}

// Linux puts the thread above three bits, which say that it is one and what the clock counts.
int thread_cpu_clock(int thread_id, CpuTime kind) {
  constexpr unsigned kOfThread = 4;
  const unsigned counted = kind == CpuTime::kUser ? 1 : 2;
  return static_cast<int>(~static_cast<unsigned>(thread_id) << 3 | kOfThread | counted);
}

int64_t thread_cpu_nanos(int thread_id, CpuTime kind) {
  return read_clock(thread_cpu_clock(thread_id, kind));
}

size_t page_bytes() { return getpagesize(); }

Address try_map_memory(size_t bytes) {
  void* memory = mmap(nullptr, bytes, PROT_READ | PROT_WRITE, kLazyPrivate, -1, 0);
  return memory == MAP_FAILED ? 0 : address_of(memory);
}

Address map_memory(size_t bytes) {
  const Address memory = try_map_memory(bytes);
  if (memory == 0) fatal("cannot map {} bytes: {}", bytes, std::strerror(errno));
  return memory;
}

bool map_memory_at(Address address, size_t bytes) {
  return mmap(at_address<void>(address), bytes, PROT_READ | PROT_WRITE,
              kLazyPrivate | MAP_FIXED_NOREPLACE, -1, 0) != MAP_FAILED;
}

void unmap_memory(Address address, size_t bytes) { munmap(at_address<void>(address), bytes); }

void discard_memory(Address address, size_t bytes) {
  madvise(at_address<void>(address), bytes, MADV_DONTNEED);
}

void make_executable(Address address, size_t bytes) {
  if (mprotect(at_address<void>(address), bytes, PROT_READ | PROT_WRITE | PROT_EXEC) != 0) {
    fatal("cannot make the code space executable: {}", std::strerror(errno));
  }
}

void prefer_huge_pages(Address address, size_t bytes) {
  madvise(at_address<void>(address), bytes, MADV_HUGEPAGE);
}

void futex_wait(uint32_t& word, uint32_t expected, int64_t deadline, Clock clock) {
  const int operation =
      FUTEX_WAIT_BITSET_PRIVATE | (clock == Clock::kWall ? FUTEX_CLOCK_REALTIME : 0);
  const timespec until{deadline / kNanosPerSecond, deadline % kNanosPerSecond};
  syscall(SYS_futex, &word, operation, expected, deadline == kNoDeadline ? nullptr : &until,
          nullptr, FUTEX_BITSET_MATCH_ANY);
}

void futex_wake_all(uint32_t& word) { syscall(SYS_futex, &word, FUTEX_WAKE_PRIVATE, INT_MAX); }

void yield() { sched_yield(); }

}  // namespace bromo::os
