// Reads, inflates and parses the class files that the last run loaded next, on another thread.
//
// Nothing is defined, so no program or agent can tell. A loader still finds each file itself. It
// also reads one from a jar, and gets the prepared one only if the digests are equal.
#pragma once

#include <optional>
#include <span>

#include "threads/thread.h"

namespace bromo::cache {

// Has the linker report the image's classes, and ask for parsed ones. Call this before any Java
// code runs.
void connect_read_ahead();

// One thread calls the next three functions.
void begin_read_ahead(Thread& thread);

struct ReadAheadStep {
  bool has_worked;
  size_t reached_count;  // How many of the recorded classes the program has asked for so far.
  size_t asked_count;    // Grows with each class that is defined, recorded or not.
};

// Prepares one class file, unless enough are waiting.
ReadAheadStep read_ahead(Thread& thread);
void end_read_ahead();

// A loader has read the deflated entry with that digest. Both functions return the size of its
// class file if that has been inflated ahead, and reach no safepoint.
std::optional<size_t> announce_entry(uint64_t packed_digest);
// Also fills `into`, if the file has just that size.
std::optional<size_t> copy_inflated(uint64_t packed_digest, std::span<std::byte> into);

}  // namespace bromo::cache
