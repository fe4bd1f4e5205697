#include "base/os/os.h"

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
#include "base/os/os_thread.h"
#include "base/os/spare_memory.h"

namespace bromo::os {
namespace {

constexpr int kLazyPrivate = MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE;

// MADV_POPULATE_WRITE and MADV_DONTNEED_LOCKED, which the oldest supported C library lacks.
constexpr int kPopulateWrite = 23;
constexpr int kDontNeedLocked = 24;

// The id of a thread's clock is the complement of the thread's id, above bits that say that it is a
// thread and what the clock counts.
constexpr int kClockKindBits = 3;

int protection_of(Access access) {
  if (access == Access::kNone) return PROT_NONE;
  return PROT_READ | PROT_WRITE | (access == Access::kExecute ? PROT_EXEC : 0);
}

bool advise(Address address, size_t bytes, int advice) {
  return madvise(at_address<void>(address), bytes, advice) == 0;
}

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
int64_t nanos_since_start() { return monotonic_nanos() - load_time; }

int64_t deadline_after(int64_t nanos) {
  int64_t deadline = 0;
  // However long a timed wait is, it has a deadline: the thread's state tells timed waits from
  // untimed ones.
  constexpr int64_t kLatest = kNoDeadline - 1;
  if (__builtin_add_overflow(monotonic_nanos(), nanos, &deadline)) return kLatest;
  return std::min(deadline, kLatest);
}

int64_t deadline_of_timeout(int64_t millis) {
  if (millis <= 0) return kNoDeadline;
  return deadline_after(std::min(millis, INT64_MAX / kNanosPerMilli) * kNanosPerMilli);
}

int thread_cpu_clock(int thread_id, CpuTime kind) {
  constexpr unsigned kOfThread = 4;
  const unsigned counted = kind == CpuTime::kUser ? 1 : 2;
  return static_cast<int>(~static_cast<unsigned>(thread_id) << kClockKindBits | kOfThread |
                          counted);
}

// The C library tells another thread's id only as part of its CPU clock's id.
int thread_id_of(pthread_t thread) {
  clockid_t clock = 0;
  BROMO_CHECK(pthread_getcpuclockid(thread, &clock) == 0);
  return ~(clock >> kClockKindBits);
}

int64_t thread_cpu_nanos(int thread_id, CpuTime kind) {
  return read_clock(thread_cpu_clock(thread_id, kind));
}

size_t page_bytes() { return getpagesize(); }

Address map_memory(size_t bytes, Access access) {
  void* memory = nullptr;
  while ((memory = mmap(nullptr, bytes, protection_of(access), kLazyPrivate, -1, 0)) ==
         MAP_FAILED) {
    use_spare_memory("a mapping");
  }
  if (access != Access::kNone) advise_huge_pages(address_of(memory), bytes, false);
  return address_of(memory);
}

bool map_memory_at(Address address, size_t bytes, Access access) {
  void* memory = mmap(at_address<void>(address), bytes, protection_of(access),
                      kLazyPrivate | MAP_FIXED_NOREPLACE, -1, 0);
  if (memory == MAP_FAILED) return false;
  if (address_of(memory) == address) return true;
  // An old kernel, an emulator or a sanitizer has taken the address as a hint.
  unmap_memory(address_of(memory), bytes);
  errno = EEXIST;
  return false;
}

// The kernel looks for an overlap before it looks at the limits.
bool is_unmapped(Address address, size_t bytes) {
  if (!map_memory_at(address, bytes, Access::kNone)) return errno == ENOMEM || errno == EAGAIN;
  unmap_memory(address, bytes);
  return true;
}

// Splitting a mapping fails when the process has too many. The addresses are then lost, but not
// their memory.
void unmap_memory(Address address, size_t bytes) {
  if (munmap(at_address<void>(address), bytes) == 0) return;
  BROMO_CHECK(errno == ENOMEM);
  advise(address, bytes, MADV_DONTNEED);
}

bool set_access(Address address, size_t bytes, Access access) {
  return mprotect(at_address<void>(address), bytes, protection_of(access)) == 0;
}

// MADV_DONTNEED is refused for locked memory, and MADV_DONTNEED_LOCKED before Linux 5.18.
void discard_memory(Address address, size_t bytes) {
  if (advise(address, bytes, MADV_DONTNEED) || advise(address, bytes, kDontNeedLocked)) return;
  std::memset(at_address<void>(address), 0, bytes);
}

void advise_huge_pages(Address address, size_t bytes, bool are_wanted) {
  advise(address, bytes, are_wanted ? MADV_HUGEPAGE : MADV_NOHUGEPAGE);
}

void populate_memory(Address address, size_t bytes) { advise(address, bytes, kPopulateWrite); }
void forget_file_pages(Address address, size_t bytes) { advise(address, bytes, MADV_DONTNEED); }

void futex_wait(uint32_t& word, uint32_t expected, int64_t deadline, Clock clock) {
  const int operation =
      FUTEX_WAIT_BITSET_PRIVATE | (clock == Clock::kWall ? FUTEX_CLOCK_REALTIME : 0);
  const timespec until{deadline / kNanosPerSecond, deadline % kNanosPerSecond};
  const long result =
      syscall(SYS_futex, &word, operation, expected, deadline == kNoDeadline ? nullptr : &until,
              nullptr, FUTEX_BITSET_MATCH_ANY);
  // A deadline before the clock's origin is invalid, and has passed.
  BROMO_CHECK(result == 0 || errno == EAGAIN || errno == EINTR || errno == ETIMEDOUT ||
              deadline < 0);
}

void futex_wake_all(uint32_t& word) {
  BROMO_CHECK(syscall(SYS_futex, &word, FUTEX_WAKE_PRIVATE, INT_MAX) >= 0);
}

void yield() { sched_yield(); }

}  // namespace bromo::os
