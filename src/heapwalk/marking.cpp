// Only objects are marked. The references that wait to be followed are unresolved, so that nothing
// is read before the prefetcher has had time for it. They wait on a short stack, and when that is
// full, as bits.
#include "heapwalk/marking.h"

#include "base/format.h"

namespace bromo::heapwalk {
namespace {

class Marker {
 public:
  explicit Marker(Snapshot& snapshot)
      : memory_{snapshot.memory},
        heap_{snapshot.heap},
        marks_{heap_.limit()},
        overflow_{heap_.limit()},
        has_overflow_(heap_.limit()) {}

  void trace_from(Ref root) {
    push(root);
    drain();
    while (!overflow_regions_.empty()) {
      const RegionIndex region = overflow_regions_.back();
      overflow_regions_.pop_back();
      has_overflow_[region] = false;
      overflow_.bitmap().take_each(start_of(region), start_of(region + 1), [&](Ref reference) {
        push(reference);
        if (stack_.size() >= kStackLength / 4) drain();
      });
      drain();
    }
  }

  size_t marked_count() const { return marked_count_; }
  size_t dangling_count() const { return dangling_count_; }
  ObjectSet take_marks() { return std::move(marks_); }

 private:
  static constexpr size_t kStackLength = 32 * kKiB;
  static constexpr size_t kObjectsPerNote = 256 * kKiB;

  void push(Ref reference) {
    if (!marks_.covers(reference)) {
      ++dangling_count_;
    } else if (!marks_.contains(reference)) {
      if (stack_.size() == kStackLength) spill_older_half();
      stack_.push_back(reference);
    }
  }

  [[gnu::noinline]] void spill_older_half() {
    for (const Ref reference : std::span{stack_}.first(kStackLength / 2)) {
      overflow_.add(reference);
      const RegionIndex region = region_of(reference);
      if (!has_overflow_[region]) overflow_regions_.push_back(region);
      has_overflow_[region] = true;
    }
    stack_.erase(stack_.begin(), stack_.begin() + kStackLength / 2);
  }

  void drain() {
    constexpr uint32_t kQueueLength = 8;
    Ref queue[kQueueLength];
    for (uint32_t head = 0, tail = 0; !stack_.empty() || head != tail;) {
      if (stack_.empty() || tail - head == kQueueLength) {
        follow(queue[head++ % kQueueLength]);
      } else {
        __builtin_prefetch(&stack_.back().header());
        queue[tail++ % kQueueLength] = stack_.back();
        stack_.pop_back();
      }
    }
  }

  void follow(Ref reference) {
    const Ref object = heap_.resolve(reference);
    if (object.is_null()) ++dangling_count_;
    if (object.is_null() || marks_.contains(object)) return;
    marks_.add(object);
    if (++marked_count_ % kObjectsPerNote == 0) {
      memory_.note_progress("Finding live objects", marked_count_, 0);
    }
    heap_.for_each_reference(object, [&](Ref next) { push(next); });
  }

  Memory& memory_;
  HeapReader& heap_;
  ObjectSet marks_;
  std::vector<Ref> stack_;
  ObjectSet overflow_;
  std::vector<bool> has_overflow_;  // By region.
  std::vector<RegionIndex> overflow_regions_;
  size_t marked_count_ = 0;
  size_t dangling_count_ = 0;
};

}  // namespace

ObjectSet find_reachable(Snapshot& snapshot) {
  Marker marker{snapshot};
  for (const Root& root : snapshot.roots) {
    if (root.kind != RootKind::kGuess) marker.trace_from(root.object);
  }
  if (marker.dangling_count() != 0) {
    snapshot.caveats.push_back(
        format("{} references lead to no readable object.", marker.dangling_count()));
  }

  const size_t certain_count = marker.marked_count();
  for (const Root& root : snapshot.roots) {
    if (root.kind == RootKind::kGuess) marker.trace_from(root.object);
  }
  if (marker.marked_count() != certain_count) {
    snapshot.caveats.push_back(
        format("{} objects may be garbage: only frames that were between safepoints seem to hold "
               "them.",
               marker.marked_count() - certain_count));
  }
  return marker.take_marks();
}

}  // namespace bromo::heapwalk
