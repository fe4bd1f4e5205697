#include "runtime/monitor_table.h"

#include "heap/identity_hash.h"

namespace bromo::runtime {

// Chosen by identity hash, so nothing has to be rehashed when objects move.
struct WaitQueue::Bucket {
  static Bucket& of(Ref object) {
    static constinit Bucket buckets[512];
    return buckets[static_cast<uint32_t>(heap::identity_hash(object)) % std::size(buckets)];
  }

  Mutex mutex;
  Waiter* first = nullptr;
  Waiter* last = nullptr;
};

WaitQueue::WaitQueue(Ref object) : object_{object}, bucket_{Bucket::of(object)} {
  bucket_.mutex.lock();
}

WaitQueue::~WaitQueue() { bucket_.mutex.unlock(); }

void WaitQueue::append(Waiter& waiter) {
  waiter.next = nullptr;
  (bucket_.last == nullptr ? bucket_.first : bucket_.last->next) = &waiter;
  bucket_.last = &waiter;
}

void WaitQueue::remove(Waiter& waiter) {
  Waiter* previous = nullptr;
  for (Waiter* each = bucket_.first; each != &waiter; each = each->next) previous = each;
  (previous == nullptr ? bucket_.first : previous->next) = waiter.next;
  if (bucket_.last == &waiter) bucket_.last = previous;
}

Waiter* WaitQueue::find(Waiter::State state, const Waiter* previous) const {
  Waiter* each = previous == nullptr ? bucket_.first : previous->next;
  while (each != nullptr && (each->state != state || each->thread->awaited_object != object_)) {
    each = each->next;
  }
  return each;
}

}  // namespace bromo::runtime
