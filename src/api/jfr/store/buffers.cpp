// Each change leaves the lists readable at any instruction: bytes come before the count that covers
// them, and a buffer leaves its list before it is freed.
#include "api/jfr/store/buffers.h"

#include <algorithm>
#include <cstring>

#include "api/jfr/store/settings.h"
#include "layout/metadata/vm_descriptor.h"
#include "threads/thread.h"

namespace bromo::jfr {
namespace {

constexpr uint32_t kSharedBufferBytes = 64 * kKiB;

constinit Mutex mutex;
constinit Parker alarm;
constinit FlightRecord* record = nullptr;
constinit uint64_t epoch = 1;
constinit uint64_t announced_epoch = 1;  // For those without the lock.
constinit size_t waiting = 0;
constinit size_t bytes_in_epoch = 0;

FlightBuffer* new_buffer(size_t capacity) {
  return new (operator new(sizeof(FlightBuffer) + capacity))
      FlightBuffer{.epoch = epoch, .capacity = static_cast<uint32_t>(capacity)};
}

void insert(FlightBuffer** link, FlightBuffer& buffer) {
  buffer.link = link;
  buffer.next = *link;
  if (buffer.next != nullptr) buffer.next->link = &buffer.next;
  store_release(*link, &buffer);
}

void remove(FlightBuffer& buffer) {
  store_release(*buffer.link, buffer.next);
  if (buffer.next != nullptr) buffer.next->link = buffer.link;
  operator delete(&buffer);
}

std::string_view untaken(const FlightBuffer& buffer) {
  return {buffer.bytes() + buffer.taken, end_of_events(buffer) - buffer.taken};
}

// One of the record's lists that grow at the end.
class Queue {
 public:
  constexpr explicit Queue(FlightBuffer* FlightRecord::* list) : list_{list} {}

  FlightBuffer* first() const { return record->*list_; }

  void append(std::string_view head, std::string_view rest = {}) {
    const size_t bytes = head.size() + rest.size();
    if (last_ == nullptr || last_->epoch != epoch || bytes > last_->capacity - last_->committed) {
      FlightBuffer* buffer = new_buffer(std::max<size_t>(bytes, kSharedBufferBytes));
      insert(last_ == nullptr ? &(record->*list_) : &last_->next, *buffer);
      last_ = buffer;
    }
    char* end = last_->bytes() + last_->committed;
    std::ranges::copy(rest, std::ranges::copy(head, end).out);
    store_release(last_->committed, last_->committed + bytes);
    store_relaxed(bytes_in_epoch, bytes_in_epoch + bytes);
  }

  std::vector<std::string_view> untaken_parts() const {
    std::vector<std::string_view> parts;
    for (const FlightBuffer* buffer = first(); buffer != nullptr; buffer = buffer->next)
      parts.push_back(untaken(*buffer));
    return parts;
  }

  // Of an earlier `untaken_parts`.
  void take(const std::vector<std::string_view>& parts) const {
    FlightBuffer* buffer = first();
    for (const std::string_view part : parts)
      std::exchange(buffer, buffer->next)->taken += part.size();
  }

  void remove_oldest_while(FunctionRef<bool(const FlightBuffer&)> is_done_with) {
    while (first() != nullptr && is_done_with(*first())) {
      if (first() == last_) last_ = nullptr;
      remove(*first());
    }
  }

  size_t bytes() const {
    size_t sum = 0;
    for (const FlightBuffer* buffer = first(); buffer != nullptr; buffer = buffer->next)
      sum += buffer->committed;
    return sum;
  }

 private:
  FlightBuffer* FlightRecord::* list_;
  FlightBuffer* last_ = nullptr;
};

constinit Queue events{&FlightRecord::events};
constinit Queue constants{&FlightRecord::constants};

void collect(const StoreLock& lock, FlightBuffer& buffer) {
  const std::string_view part = untaken(buffer);
  store_release(buffer.taken, buffer.taken + part.size());
  if (!part.empty()) append_event(lock, part);
}

}  // namespace

StoreLock::StoreLock() : MutexLock{mutex} {}

bool store_seems_free() {
  if (!mutex.try_lock()) return false;
  mutex.unlock();
  return true;
}

void create_flight_record(uint64_t header_type) {
  record = new FlightRecord{.header_type = header_type};
  store_release(vm_descriptor().flight_record, record);
}

FlightRecord& flight_record() { return *record; }
bool is_recording() { return load_acquire(record->is_recording); }
uint64_t current_epoch() { return load_acquire(announced_epoch); }
Parker& recorder_alarm() { return alarm; }
size_t waiting_bytes() { return load_relaxed(waiting); }
size_t epoch_bytes() { return load_relaxed(bytes_in_epoch); }

void append_event(const StoreLock& /*lock*/, std::string_view event) {
  constexpr size_t kBytesPerAlarm = 256 * kKiB;
  if (!record->is_recording) return;
  events.append(event);
  if (waiting / kBytesPerAlarm != (waiting + event.size()) / kBytesPerAlarm) alarm.unpark();
  store_relaxed(waiting, waiting + event.size());
}

void append_constant(const StoreLock& /*lock*/, uint64_t type, std::string_view key_and_fields) {
  if (!record->is_recording) return;
  const ConstantPrefix prefix{static_cast<uint32_t>(type),
                              static_cast<uint32_t>(key_and_fields.size())};
  constants.append({reinterpret_cast<const char*>(&prefix), sizeof prefix}, key_and_fields);
}

void set_metadata(const StoreLock& /*lock*/, std::string_view descriptor) {
  FlightBuffer* buffer = new_buffer(descriptor.size());
  buffer->committed = descriptor.copy(buffer->bytes(), descriptor.size());
  buffer->epoch = record->metadata == nullptr ? 1 : record->metadata->epoch + 1;
  operator delete(atomic_exchange(record->metadata, buffer));
}

FlightBuffer* replace_thread_buffer(const StoreLock& lock, FlightBuffer* old,
                                    uint32_t unfinished_bytes, uint32_t capacity) {
  if (old != nullptr) collect(lock, *old);
  FlightBuffer* buffer = capacity == 0 ? nullptr : new_buffer(capacity);
  if (buffer != nullptr) insert(&record->thread_buffers, *buffer);
  if (old == nullptr) return buffer;
  if (buffer != nullptr) {
    std::memcpy(buffer->bytes(), old->bytes() + end_of_events(*old), unfinished_bytes);
    buffer->committed = old->committed & FlightBuffer::kInterrupted;
  }
  remove(*old);
  return buffer;
}

uint32_t end_of_events(const FlightBuffer& buffer) {
  return load_acquire(buffer.committed) & ~FlightBuffer::kInterrupted;
}

bool commit_event(FlightBuffer& buffer, uint32_t end) {
  const uint32_t start = end_of_events(buffer);
  if (compare_and_set(buffer.committed, start, end)) return true;
  atomic_exchange(buffer.committed, start);
  return false;
}

void collect_thread_buffers(const StoreLock& lock) {
  for (FlightBuffer* buffer = record->thread_buffers; buffer != nullptr; buffer = buffer->next)
    collect(lock, *buffer);
}

// A thread that finds itself interrupted must also find the epoch changed, and so wait for the lock
// before it writes again. Until then, what is collected still belongs to the old epoch.
void begin_epoch(const StoreLock& lock) {
  atomic_exchange(announced_epoch, epoch + 1);
  for (FlightBuffer* buffer = record->thread_buffers; buffer != nullptr; buffer = buffer->next)
    fetch_or(buffer->committed, FlightBuffer::kInterrupted);
  collect_thread_buffers(lock);
  ++epoch;
  store_relaxed(bytes_in_epoch, 0);
}

Backlog backlog(const StoreLock& /*lock*/) {
  return {events.untaken_parts(), constants.untaken_parts(), waiting, epoch};
}

// The constants of an epoch stay while any of its events may still need them in another chunk.
void release(const StoreLock& /*lock*/, const Backlog& written) {
  events.take(written.events);
  constants.take(written.constants);
  store_relaxed(waiting, waiting - written.event_bytes);
  events.remove_oldest_while([](const FlightBuffer& each) { return untaken(each).empty(); });
  constants.remove_oldest_while(
      [&](const FlightBuffer& each) { return each.epoch < written.epoch; });
}

void take_no_constants_as_written(const StoreLock& /*lock*/) {
  for (FlightBuffer* buffer = constants.first(); buffer != nullptr; buffer = buffer->next)
    buffer->taken = 0;
}

size_t discard_oldest_epochs(const StoreLock& /*lock*/, size_t max_bytes) {
  const size_t before = waiting;
  const auto epoch_of = [](const Queue& queue) {
    return queue.first() == nullptr ? epoch : queue.first()->epoch;
  };
  while (waiting + constants.bytes() > max_bytes) {
    const uint64_t oldest = std::min(epoch_of(events), epoch_of(constants));
    if (oldest == epoch) break;
    events.remove_oldest_while([&](const FlightBuffer& each) {
      if (each.epoch == oldest) store_relaxed(waiting, waiting - untaken(each).size());
      return each.epoch == oldest;
    });
    constants.remove_oldest_while([&](const FlightBuffer& each) { return each.epoch == oldest; });
  }
  return before - waiting;
}

}  // namespace bromo::jfr
