// A task is an object that is marked and not yet scanned. Whoever sets the bit owns the task.
#include "heap/marking.h"

#include "heap/regions.h"
#include "heap/root_table.h"
#include "heap/work_pool.h"
#include "layout/frame_walker.h"
#include "threads/safepoint.h"

namespace bromo::heap {
namespace {

// What the workers have in common.
struct Marking {
  Marking(SoftPolicy chosen, const Job& help) : policy{chosen}, pool{help} {}

  SoftPolicy policy;
  WorkPool pool;
  Mutex mutex;
  std::vector<Ref> helpers_discovered;
};

bool is_marked(Ref object) { return regions.object_starts.contains(object); }

class Marker final : public Tracer {
 public:
  explicit Marker(Marking& shared)
      : shared_{shared},
        marks_{regions.object_starts},
        is_parallel_{shared.pool.is_parallel()},
        live_bytes_(regions.used_limit() - kFirstRegion) {}

  [[gnu::always_inline]] void mark(Ref object) {
    if (object.is_null() || marks_.contains(object)) return;
    if (!is_parallel_) {
      marks_.add(object);
    } else if (!marks_.add_atomically(object)) {
      return;
    }
    stack_.push(Task{object.address()});
  }

  void mark_class(const Class* type) {
    if (type != nullptr) mark(type->mirror);
  }

  // Returns when every worker is done.
  void trace() {
    do {
      drain();
    } while (shared_.pool.refill(stack_));
  }

  bool has_reached(Ref& slot) override { return is_marked(slot); }

  void keep_alive(Ref& slot) override {
    mark(slot);
    drain();
  }

  std::vector<Ref>& discovered() { return discovered_; }

  void hand_in() {
    const MutexLock lock{shared_.mutex};
    for (RegionIndex i = 0; i < live_bytes_.size(); ++i) {
      regions[kFirstRegion + i].live_bytes += live_bytes_[i];
    }
    shared_.helpers_discovered.insert(shared_.helpers_discovered.end(), discovered_.begin(),
                                      discovered_.end());
  }

 private:
  // Objects wait in a short queue between the stack and their scan, while memory fetches them.
  void drain() {
    constexpr uint32_t kQueueLength = 8;
    Ref queue[kQueueLength];
    uint32_t head = 0;
    uint32_t tail = 0;
    while (!stack_.empty() || head != tail) {
      if (stack_.empty() || tail - head == kQueueLength) {
        scan(queue[head++ % kQueueLength]);
        count_work();
      } else if (const Task task = stack_.pop(); task.is_range()) {
        mark_all(task.range());
      } else {
        __builtin_prefetch(at_address<void>(task.address()));
        queue[tail++ % kQueueLength] = Ref::at(task.address());
      }
    }
  }

  void count_work() {
    if (--until_share_ != 0) [[likely]]
      return;
    until_share_ = WorkPool::kTasksPerShare;
    shared_.pool.share(stack_);
    is_parallel_ = shared_.pool.is_parallel();
  }

  [[gnu::always_inline]] void mark_all(std::span<Ref> slots) {
    if (slots.size() > Task::kPieceSlots) [[unlikely]]
      slots = stack_.split(slots);
    for (const Ref object : slots) mark(object);
  }

  [[gnu::always_inline]] void scan(Ref object) {
    const Class& type = class_of(object);
    live_bytes_[region_of(object) - kFirstRegion] += static_cast<uint32_t>(size_of(object));
    mark(type.mirror);
    for_each_strong_run(object, type, [&](std::span<Ref> slots) __attribute__((always_inline)) {
      mark_all(slots);
    });
    if (type.kind == ClassKind::kMirror) mark_relatives(class_from_mirror(object));
    if (type.kind == ClassKind::kReference) scan_referent(object, type);
  }

  [[gnu::noinline]] void mark_relatives(const Class& type) {
    mark_class(type.super);
    mark_class(type.component);
    mark_class(type.array_class);
    for (const Class* interface : type.interfaces) mark_class(interface);
  }

  [[gnu::noinline]] void scan_referent(Ref reference, const Class& type) {
    const Ref referent = referent_slot(reference);
    if (referent.is_null() || is_marked(referent)) return;
    if (is_discoverable(reference, type, shared_.policy)) {
      discovered_.push_back(reference);
    } else {
      mark(referent);
    }
  }

  Marking& shared_;
  HeapBitmap marks_;
  bool is_parallel_;
  uint32_t until_share_ = WorkPool::kTasksPerShare;
  TaskStack stack_;
  std::vector<uint32_t> live_bytes_;  // By region.
  std::vector<Ref> discovered_;
};

// A method that is running keeps its class, and its code.
void mark_running_methods(const Thread& thread, Marker& marker) {
  for (FrameWalker frames{thread}; !frames.done(); frames.next()) {
    const Frame& frame = frames.frame();
    if (frame.kind == FrameKind::kEntry) continue;
    if (frame.kind != FrameKind::kOptimized) marker.mark_class(frame.header().method->holder);
    if (frame.code != nullptr && frame.code->method != nullptr) {
      hooks.mark_running_code(*frame.code, [&](Ref object) { marker.mark(object); });
    }
  }
}

void mark_roots(Marker& marker) {
  const auto visit = [&](Ref& slot) { marker.mark(slot); };
  for (Thread* thread = first_thread(); thread != nullptr; thread = thread->next) {
    thread->visit_roots(visit);
    mark_running_methods(*thread, marker);
  }
  for (RootTable* table = RootTable::first(); table != nullptr; table = table->next()) {
    if (table->strength() == RootStrength::kStrong) table->visit_all(visit);
  }
  if (hooks.visit_root_classes != nullptr) {
    hooks.visit_root_classes([&](const Class& type) { marker.mark_class(&type); });
  }
}

void sweep_weak_holders() {
  for (RootTable* table = RootTable::first(); table != nullptr; table = table->next()) {
    if (table->strength() != RootStrength::kWeak) continue;
    table->visit_all([](Ref& slot) {
      if (!is_marked(slot)) slot = Ref{};
    });
  }
  // Null counts as live: a class that has no mirror yet is still being defined.
  const auto is_live = [](Ref object) { return object.is_null() || is_marked(object); };
  if (hooks.sweep_code != nullptr) hooks.sweep_code(is_live);
  if (hooks.unload_classes != nullptr) hooks.unload_classes(is_live);
}

void clear_marks() {
  regions.for_each_used([](RegionIndex region) {
    regions[region].live_bytes = 0;
    const Address start = start_of(region);
    if (is_young(regions.kind(region))) return;
    regions.object_starts.clear(start,
                                is_large(regions.kind(region)) ? start + 1 : regions[region].top);
  });
}

}  // namespace

void mark_heap(SoftPolicy policy) {
  clear_marks();

  Marking* shared = nullptr;
  const auto help = [&](uint32_t /*worker*/) {
    if (!shared->pool.join()) return;
    Marker helper{*shared};
    helper.trace();
    helper.hand_in();
  };
  const Job job{help};
  Marking marking{policy, job};
  shared = &marking;

  Marker marker{marking};
  mark_roots(marker);
  marker.trace();
  marking.pool.finish();

  std::vector<Ref>& discovered = marker.discovered();
  discovered.insert(discovered.end(), marking.helpers_discovered.begin(),
                    marking.helpers_discovered.end());
  process_references(discovered, marker);
  marker.hand_in();
  sweep_weak_holders();
}

}  // namespace bromo::heap
