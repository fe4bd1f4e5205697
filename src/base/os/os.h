// The operating system's clocks, memory and futexes.
#pragma once

#include <cstdint>

#include "base/units.h"

namespace bromo::os {

inline constexpr int64_t kNanosPerMilli = 1'000'000;
inline constexpr int64_t kNanosPerSecond = 1'000'000'000;
inline constexpr int64_t kNoDeadline = INT64_MAX;

enum class Clock : uint8_t { kMonotonic, kWall };

int64_t monotonic_nanos();
int64_t wall_clock_nanos();
// The monotonic time at which this library was loaded, which is just before the VM is created.
int64_t start_nanos();
int64_t nanos_since_start();

// Returns the monotonic time `nanos` from now, saturating just below `kNoDeadline`.
int64_t deadline_after(int64_t nanos);
// Converts a Java timeout to a deadline: 0 becomes `kNoDeadline`.
int64_t deadline_of_timeout(int64_t millis);

// The CPU time functions take the kernel's thread id, which unlike a pthread_t is safe to use after
// the thread has ended.
enum class CpuTime : uint8_t { kUser, kUserAndSystem };
int thread_cpu_clock(int thread_id, CpuTime kind);
// Returns -1 if the thread has ended.
int64_t thread_cpu_nanos(int thread_id, CpuTime kind = CpuTime::kUserAndSystem);

size_t page_bytes();
inline constexpr size_t kHugePageBytes = 2 * kMiB;

enum class Access : uint8_t { kNone, kWrite, kExecute };  // Each level includes the one before.

// Maps zeroed memory in small pages, which cost nothing until they are touched or the program locks
// its memory. Large, long-lived areas belong in a `Reservation`. The VM exits if the memory is
// refused.
Address map_memory(size_t bytes, Access access = Access::kWrite);
// Returns false if any of the range is taken, or is over a limit.
[[nodiscard]] bool map_memory_at(Address address, size_t bytes, Access access);
// Whether nothing is mapped in the range now. The range may be larger than a limit lets the process
// map.
bool is_unmapped(Address address, size_t bytes);
void unmap_memory(Address address, size_t bytes);
[[nodiscard]] bool set_access(Address address, size_t bytes, Access access);
// Zeroes whole pages of anonymous memory, and returns them to the system if that allows it.
void discard_memory(Address address, size_t bytes);

// This function, `populate_memory` and `forget_file_pages` are advice: a system that refuses it
// only costs time or memory.
void advise_huge_pages(Address address, size_t bytes, bool are_wanted);
// Faults the pages in. Unlike a store, this is harmless if another thread has begun to use the
// memory.
void populate_memory(Address address, size_t bytes);
// Drops the resident pages of a file mapping that has not been written to.
void forget_file_pages(Address address, size_t bytes);

// Sleeps while `word` holds `expected`, until a wake or the deadline. May wake spuriously.
void futex_wait(uint32_t& word, uint32_t expected, int64_t deadline = kNoDeadline,
                Clock clock = Clock::kMonotonic);
void futex_wake_all(uint32_t& word);

void yield();

inline double to_millis(int64_t nanos) { return static_cast<double>(nanos) / kNanosPerMilli; }

}  // namespace bromo::os
