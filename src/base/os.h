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

// The monotonic time `nanos` from now, or as late as can be counted.
int64_t deadline_after(int64_t nanos);
// As Java's timeouts go: 0 is `kNoDeadline`.
int64_t deadline_of_timeout(int64_t millis);

// These go by the kernel's id, which unlike a pthread_t is safe to use after the thread has ended.
enum class CpuTime : uint8_t { kUser, kUserAndSystem };
int thread_cpu_clock(int thread_id, CpuTime kind);
// -1 if it has ended.
int64_t thread_cpu_nanos(int thread_id, CpuTime kind);

size_t page_bytes();

// Zeroed, readable and writable memory that costs nothing until it is touched. Fatal on failure.
Address map_memory(size_t bytes);
// The same, but 0 on failure.
Address try_map_memory(size_t bytes);
// The same at exactly `address`. False if any of the range is taken.
bool map_memory_at(Address address, size_t bytes);
void unmap_memory(Address address, size_t bytes);
// Returns whole pages to the system. They read as zero afterwards.
void discard_memory(Address address, size_t bytes);
void make_executable(Address address, size_t bytes);
void prefer_huge_pages(Address address, size_t bytes);

// Sleeps while `word` holds `expected`, until a wake or the deadline. May end early.
void futex_wait(uint32_t& word, uint32_t expected, int64_t deadline = kNoDeadline,
                Clock clock = Clock::kMonotonic);
void futex_wake_all(uint32_t& word);

void yield();

}  // namespace bromo::os
