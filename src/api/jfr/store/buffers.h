// Events and constants on their way to a chunk: the upkeep of layout/flight_record.h.
//
// A Java event goes to its thread's buffer without a lock. All else happens under one lock, which
// also covers the tables of constants. So a change of epoch falls between two of the VM's events.
#pragma once

#include <string_view>
#include <vector>

#include "base/mutex.h"
#include "layout/flight_record.h"

namespace bromo {
class Parker;
}

namespace bromo::jfr {

// A leaf lock. A function that takes one needs it held.
class StoreLock : MutexLock {
 public:
  StoreLock();
};

// For a crashing thread, which may itself hold the lock.
bool store_seems_free();

// Before any of the rest.
void create_flight_record(uint64_t header_type);
FlightRecord& flight_record();
bool is_recording();
uint64_t current_epoch();

// Granted when events are piling up.
Parker& recorder_alarm();

void append_event(const StoreLock& lock, std::string_view event);
void append_constant(const StoreLock& lock, uint64_t type, std::string_view key_and_fields);
void set_metadata(const StoreLock& lock, std::string_view descriptor);

// Of the events that wait, but not in their threads' buffers.
size_t waiting_bytes();
// Of the events and constants of the current epoch.
size_t epoch_bytes();

// --- A thread's own buffer. Only that thread calls these.

// The new buffer starts with the `unfinished_bytes` that follow the old one's last event. The old
// one may be null, and so is the new one if `capacity` is 0.
FlightBuffer* replace_thread_buffer(const StoreLock& lock, FlightBuffer* old,
                                    uint32_t unfinished_bytes, uint32_t capacity);
// Where the next event starts.
uint32_t end_of_events(const FlightBuffer& buffer);
// False if the event has to be written again.
bool commit_event(FlightBuffer& buffer, uint32_t end);

// --- For whoever writes the chunk, one thread at a time

void collect_thread_buffers(const StoreLock& lock);
// Collects them too.
void begin_epoch(const StoreLock& lock);

// What no chunk has yet. It stays in place until `release`, or until events are discarded.
struct Backlog {
  std::vector<std::string_view> events;
  std::vector<std::string_view> constants;
  uint64_t event_bytes = 0;
  uint64_t epoch = 0;
};
Backlog backlog(const StoreLock& lock);
void release(const StoreLock& lock, const Backlog& written);

// For a reader that has none of them.
void take_no_constants_as_written(const StoreLock& lock);
// Discards whole epochs, but not the current one, until no more is left. Returns the bytes of
// events that went.
size_t discard_oldest_epochs(const StoreLock& lock, size_t max_bytes);

}  // namespace bromo::jfr
