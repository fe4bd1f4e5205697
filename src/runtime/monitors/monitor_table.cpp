// Keyed by identity hash, so nothing has to be rehashed when objects move.
#include "runtime/monitors/monitor_table.h"

#include <tsl/robin_map.h>

#include <array>

#include "base/mutex.h"
#include "heap/identity_hash.h"
#include "heap/roots/root_table.h"

namespace bromo::runtime {
namespace {

constexpr uint32_t kShardCount = 64;

constinit heap::RootTable awaited_objects{"awaited monitors", heap::RootStrength::kStrong};

struct List {
  Waiter* first = nullptr;
  Waiter* last = nullptr;
};

MonitorQueues::Kind kind_of_queue(const Waiter& waiter) {
  using enum MonitorQueues::Kind;
  if (waiter.state == Waiter::State::kWaiting) return kWaitSet;
  return waiter.thread != nullptr ? kEntry : kUnmountedEntry;
}

}  // namespace

// A record exists only while one of its queues has a waiter.
struct MonitorQueues::Record {
  List& operator[](Kind kind) { return queues[raw(kind)]; }

  Ref* object;
  Record* next;  // Of another object with the same hash.
  std::array<List, 3> queues{};
};

struct MonitorQueues::Shard {
  static Shard& of(uint32_t hash) {
    static auto* const shards = new Shard[kShardCount];
    return shards[hash % kShardCount];
  }

  Shard() { records.min_load_factor(0.1F); }

  Record* first(uint32_t hash) const {
    const auto found = records.find(hash / kShardCount);
    return found == records.end() ? nullptr : found->second;
  }

  Record* add(uint32_t hash, Ref* object) {
    Record*& first = records[hash / kShardCount];
    return first = new Record{object, first};
  }

  void remove(uint32_t hash, Record* record) {
    const auto found = records.find(hash / kShardCount);
    Record** link = &found.value();
    while (*link != record) link = &(*link)->next;
    *link = record->next;
    if (found->second == nullptr) records.erase(found);
    delete record;
  }

  Mutex mutex;
  // The keys lie in the table, so a search touches no other object's record.
  tsl::robin_map<uint32_t, Record*> records;
};

MonitorQueues::MonitorQueues(Ref object)
    : object_{object},
      hash_{static_cast<uint32_t>(heap::identity_hash(object))},
      shard_{Shard::of(hash_)} {
  shard_.mutex.lock();
  record_ = shard_.first(hash_);
  while (record_ != nullptr && Handle{record_->object}.peek() != object) record_ = record_->next;
}

MonitorQueues::~MonitorQueues() {
  if (record_ != nullptr && !has_entering() && (*record_)[Kind::kWaitSet].first == nullptr) {
    awaited_objects.remove(record_->object);
    shard_.remove(hash_, record_);
  }
  shard_.mutex.unlock();
}

void MonitorQueues::append(Waiter& waiter) {
  if (record_ == nullptr) record_ = shard_.add(hash_, awaited_objects.add(object_));
  List& list = (*record_)[kind_of_queue(waiter)];
  waiter.previous = list.last;
  waiter.next = nullptr;
  (list.last == nullptr ? list.first : list.last->next) = &waiter;
  list.last = &waiter;
}

void MonitorQueues::remove(Waiter& waiter) {
  List& list = (*record_)[kind_of_queue(waiter)];
  (waiter.previous == nullptr ? list.first : waiter.previous->next) = waiter.next;
  (waiter.next == nullptr ? list.last : waiter.next->previous) = waiter.previous;
}

Waiter* MonitorQueues::take_first(Kind kind) {
  Waiter* first = record_ == nullptr ? nullptr : (*record_)[kind].first;
  if (first != nullptr) remove(*first);
  return first;
}

bool MonitorQueues::has_entering() const {
  return record_ != nullptr && ((*record_)[Kind::kEntry].first != nullptr ||
                                (*record_)[Kind::kUnmountedEntry].first != nullptr);
}

}  // namespace bromo::runtime
