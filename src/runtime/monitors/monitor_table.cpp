// Keyed by identity hash, so nothing has to be rehashed when objects move.
#include "runtime/monitors/monitor_table.h"

#include <algorithm>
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

WaitQueue::Line line_of(const Waiter& waiter) {
  using enum WaitQueue::Line;
  if (waiter.state == Waiter::State::kWaiting) return kWaiting;
  return waiter.thread != nullptr ? kEntering : kEnteringUnmounted;
}

}  // namespace

// It exists only while one of its lines has a waiter.
struct WaitQueue::Record {
  List& operator[](Line line) { return lines[raw(line)]; }

  Ref* object;
  uint32_t hash;
  Record* next;
  std::array<List, 3> lines{};
};

struct WaitQueue::Shard {
  static Shard& of(uint32_t hash) {
    static auto* const shards = new Shard[kShardCount];
    return shards[hash % kShardCount];
  }

  Record*& bucket(uint32_t hash) { return buckets[(hash / kShardCount) & (buckets.size() - 1)]; }

  void link(Record& record) { record.next = std::exchange(bucket(record.hash), &record); }

  void resize(size_t size) {
    for (Record* record : std::exchange(buckets, std::vector<Record*>(size))) {
      while (record != nullptr) link(*std::exchange(record, record->next));
    }
  }

  void add(Record& record) {
    if (++count > buckets.size()) resize(2 * buckets.size());
    link(record);
  }

  void remove(const Record& record) {
    Record** link = &bucket(record.hash);
    while (*link != &record) link = &(*link)->next;
    *link = record.next;
    if (--count < buckets.size() / 8) resize(buckets.size() / 2);
  }

  Mutex mutex;
  size_t count = 0;
  std::vector<Record*> buckets{nullptr};
};

WaitQueue::WaitQueue(Ref object)
    : object_{object},
      hash_{static_cast<uint32_t>(heap::identity_hash(object))},
      shard_{Shard::of(hash_)} {
  shard_.mutex.lock();
  record_ = shard_.bucket(hash_);
  while (record_ != nullptr && Handle{record_->object}.peek() != object) record_ = record_->next;
}

WaitQueue::~WaitQueue() {
  if (record_ != nullptr && !has_entering() && (*record_)[Line::kWaiting].first == nullptr) {
    shard_.remove(*record_);
    awaited_objects.remove(record_->object);
    delete record_;
  }
  shard_.mutex.unlock();
}

void WaitQueue::append(Waiter& waiter) {
  if (record_ == nullptr) {
    record_ = new Record{awaited_objects.add(object_), hash_};
    shard_.add(*record_);
  }
  List& list = (*record_)[line_of(waiter)];
  waiter.previous = list.last;
  waiter.next = nullptr;
  (list.last == nullptr ? list.first : list.last->next) = &waiter;
  list.last = &waiter;
}

void WaitQueue::remove(Waiter& waiter) {
  List& list = (*record_)[line_of(waiter)];
  (waiter.previous == nullptr ? list.first : waiter.previous->next) = waiter.next;
  (waiter.next == nullptr ? list.last : waiter.next->previous) = waiter.previous;
}

Waiter* WaitQueue::take_first(Line line) {
  Waiter* first = record_ == nullptr ? nullptr : (*record_)[line].first;
  if (first != nullptr) remove(*first);
  return first;
}

bool WaitQueue::has_entering() const {
  return record_ != nullptr && ((*record_)[Line::kEntering].first != nullptr ||
                                (*record_)[Line::kEnteringUnmounted].first != nullptr);
}

}  // namespace bromo::runtime
