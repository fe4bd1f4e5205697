#include "heap/cycles/verification.h"

#include <vector>

#include "base/os/os.h"
#include "heap/cycles/collector_state.h"
#include "heap/roots/root_table.h"
#include "heap/space/cards.h"
#include "layout/frames/frame_walker.h"
#include "threads/safepoint.h"

namespace bromo::heap {
namespace {

using Describe = FunctionRef<std::string()>;

bool is_class(const Class& type) {
  return type.name != nullptr && type.kind < ClassKind::kPrimitive &&
         (type.mirror.is_null() ||
          (contains(type.mirror.address()) && &class_from_mirror(type.mirror) == &type));
}

// Returns why no object can start at this address, or null if one can.
const char* fault_in_address(Ref object) {
  const RegionKind kind = regions.kind_of(object);
  if (!contains(object.address())) return "is outside the heap";
  if (kind == RegionKind::kFree) return "is in a free region";
  if (kind == RegionKind::kLargeTail) return "is inside a large object";
  if (is_large(kind) && object.address() % kRegionBytes != 0) return "is inside a large object";
  if (object.address() >= regions[region_of(object)].top) return "is beyond its region's top";
  if (regions.object_starts.contains(object) == is_young(kind)) {
    return is_young(kind) ? "is young, but has a start bit" : "is not the start of an old object";
  }
  return nullptr;
}

const char* fault_in_object(Ref object) {
  if (const char* fault = fault_in_address(object)) return fault;
  const Header header = object.header();
  if (header.is_forwarded()) return "is forwarded or poisoned";
  if (header.hash_state() > HashState::kStored || StaysBit::decode(header.word()) ||
      (header.reserver() != 0 && header.lock_state() != LockState::kHeld)) {
    return "has impossible header bits";
  }
  const Class& type = class_of(object);
  if (!is_class(type)) return "has no valid class";
  if (type.is_array() && object.array_length() < 0) return "has a negative length";
  if (type.kind == ClassKind::kMirror && class_from_mirror(object).mirror != object) {
    return "is a mirror that its class does not know";
  }
  if (object.address() + size_of(object) > regions[region_of(object)].top) {
    return "ends beyond its region's top";
  }
  return nullptr;
}

// Whether the object is a candidate, and the pass that remembers references to candidates is over.
bool awaits_batch(Ref object) {
  return regions.kind_of(object) == RegionKind::kCandidate &&
         gc.old_cycle.phase() == OldCycle::Phase::kEvacuating;
}

std::string describe_frame(const Frame& frame) {
  if (frame.kind == FrameKind::kOptimized) {
    return format("{} at offset {:#x}", frame.code->display_name(), frame.pc - frame.code->start());
  }
  return format("{} at bci {}", frame.header().method->full_name(),
                frame.kind == FrameKind::kTemplate ? frame.header().bci() : 0);
}

class Verifier : Immovable {
 public:
  explicit Verifier(const char* when)
      : when_{when},
        bitmap_bytes_{HeapBitmap::bytes_for(start_of(regions.used_limit() + 1) - heap_start())},
        bitmap_{os::map_memory(bitmap_bytes_)},
        seen_young_{bitmap_, heap_start()} {}
  ~Verifier() { os::unmap_memory(bitmap_, bitmap_bytes_); }

  void run() {
    for (Thread* thread = first_thread(); thread != nullptr; thread = thread->next) check(*thread);
    for (RootTable* table = RootTable::first(); table != nullptr; table = table->next()) {
      check(*table);
    }
    if (hooks.visit_all_constants != nullptr) {
      hooks.visit_all_constants([&](Ref& slot) { check_root(slot, "a constant of code"); });
    }
    regions.for_each_used([&](RegionIndex region) {
      if (is_old(regions.kind(region))) check_old_region(region);
    });
    while (!unscanned_young_.empty()) {
      const Ref object = unscanned_young_.back();
      unscanned_young_.pop_back();
      check_fields(object);
    }
  }

 private:
  [[noreturn]] void fail(Ref object, const char* fault, Describe holder) const {
    fatal("VerifyHeap, {} a collection: {} has the reference {:#x} (address {:#x}), which {}",
          when_, holder(), object.bits(), object.address(), fault);
  }

  // An old object's own faults are found when its region is checked.
  void check_value(Ref object, Describe holder) {
    if (object.is_null()) return;
    if (const char* fault = fault_in_address(object)) fail(object, fault, holder);
    if (!is_young(object) || seen_young_.contains(object)) return;
    if (const char* fault = fault_in_object(object)) fail(object, fault, holder);
    seen_young_.add(object);
    unscanned_young_.push_back(object);
  }

  void check_root(Ref object, const char* holder) {
    check_value(object, [&] { return std::string{holder}; });
  }

  void check(Thread& thread) {
    for (FrameWalker frames{thread, FrozenFrames::kSkip}; !frames.done(); frames.next()) {
      const Frame& frame = frames.frame();
      visit_references(frame, [&](Ref& slot) {
        check_value(slot, [&] {
          return format("the slot at fp{:+} of {}",
                        static_cast<int64_t>(address_of(&slot) - frame.fp), describe_frame(frame));
        });
      });
    }
    thread.visit_roots([&](Ref& slot) {
      check_value(slot, [&] {
        const bool is_handle = thread.has_handle(&slot);
        return format("{} of thread {}", is_handle ? "a handle" : "a field or lock", thread.os_id);
      });
    });
  }

  void check(RootTable& table) {
    table.visit_all([&](Ref& slot) {
      check_root(slot, table.name());
      if ((is_young(slot) || awaits_batch(slot)) && !table.is_remembered(&slot)) {
        fail(slot, "may move, but was not stored through the table",
             [&] { return std::string{table.name()}; });
      }
    });
  }

  void check_old_region(RegionIndex region) {
    const auto holder = [&] { return format("the bitmap of region {}", region - kFirstRegion); };
    Address previous_end = start_of(region);
    for_each_object_in(region, [&](Ref object) {
      if (object.address() < previous_end) fail(object, "overlaps the object before it", holder);
      if (const char* fault = fault_in_object(object)) fail(object, fault, holder);
      previous_end = object.address() + size_of(object);
      check_fields(object);
    });
  }

  void check_fields(Ref object) {
    const Class& type = class_of(object);
    const bool is_old = !is_young(object);
    for_each_run(object, type, [&](std::span<Ref> slots) {
      for (const Ref& slot : slots) {
        const auto holder = [&] {
          const std::string statics = type.kind == ClassKind::kMirror
                                          ? " for " + class_from_mirror(object).external_name()
                                          : "";
          return format("offset {} of the {}{} at {:#x}", address_of(&slot) - object.address(),
                        type.external_name(), statics, object.address());
        };
        check_value(slot, holder);
        if (!is_old || card_of(address_of(&slot)) == kDirtyCard) continue;
        if (is_young(slot)) fail(slot, "is young, but the slot's card is clean", holder);
        if (awaits_batch(slot) && slot != object && !cards.is_remembered(slot, slot)) {
          fail(slot, "is about to be evacuated, but the slot's card is not remembered", holder);
        }
      }
    });
  }

  const char* when_;
  size_t bitmap_bytes_;
  Address bitmap_;
  HeapBitmap seen_young_;
  std::vector<Ref> unscanned_young_;
};

}  // namespace

void verify_heap(const char* when) { Verifier{when}.run(); }

}  // namespace bromo::heap
