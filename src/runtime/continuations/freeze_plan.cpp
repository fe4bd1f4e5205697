#include "runtime/continuations/freeze_plan.h"

#include <algorithm>
#include <array>
#include <memory>

#include "code/keepers.h"
#include "layout/code/site_description.h"
#include "layout/metadata/loader.h"
#include "linker/loading/unloading.h"
#include "runtime/continuations/continuations.h"

namespace bromo::runtime {
namespace {

// Segment lengths, in frames. A thread mostly yields again close to where it last did, so the
// newest segment is short. Each older segment is twice as long, which keeps a long way back cheap.
constexpr size_t kNewestSegmentLength = 4;
constexpr size_t kLongestSegmentLength = 32;

constexpr size_t kCachedPlans = 8;
// A plan for more frames gives its memory back when it is replaced.
constexpr size_t kMostRetainedFrames = 1024;

struct PlanCache {
  std::array<FreezePlan, kCachedPlans> plans;
  size_t last_used = 0;
  size_t next_victim = 0;
};

// While this stays the same, a return address and a position keep their meanings.
uint64_t freed_count() { return code::freed_code_count() + linker::unloaded_class_count(); }

// The plain pointer spares each yield the test of whether its owner has been constructed.
constinit thread_local PlanCache* own_cache = nullptr;

[[gnu::noinline]] void create_cache() {
  static thread_local const auto owner = std::make_unique<PlanCache>();
  own_cache = owner.get();
}

}  // namespace

// A return address settles an optimized frame's map, and a position that of a template frame.
inline bool FreezePlan::matches(Address anchor) const {
  if (!is_reusable_) return false;
  Address fp = anchor;
  for (const auto [offset, position, pc] : returns_) {
    const FrameLink& link = *at_address<FrameLink>(anchor + offset);
    if (fp != anchor + offset || link.return_pc != pc) return false;
    fp = link.caller_fp;
    if (position != 0 && TemplateFrame::at(fp).position != position) return false;
  }
  return freed_count_ == freed_count();
}

FreezePlan* FreezePlan::of(const ThreadRecord& thread) {
  if (own_cache == nullptr) create_cache();
  PlanCache& cache = *own_cache;
  for (size_t i = 0; i < kCachedPlans; ++i) {
    const size_t index = (cache.last_used + i) % kCachedPlans;
    if (!cache.plans[index].matches(thread.anchor)) continue;
    cache.last_used = index;
    return &cache.plans[index];
  }
  FreezePlan& plan = cache.plans[cache.next_victim];
  if (!plan.make(thread)) return nullptr;
  if (plan.is_reusable_)
    cache.last_used = std::exchange(cache.next_victim, (cache.next_victim + 1) % kCachedPlans);
  return &plan;
}

[[gnu::noinline]] bool FreezePlan::make(const ThreadRecord& thread) {
  if (returns_.size() > kMostRetainedFrames) *this = {};
  parts.clear();
  slots.clear();
  kept.clear();
  segment_bytes = 0;
  returns_.clear();
  lock_holders_.clear();
  is_reusable_ = false;
  freed_count_ = freed_count();

  const Address anchor = thread.anchor;
  FrameWalker frames{thread, FrozenFrames::kSkip};
  add_return(0, frames.frame());
  // The wrappers that suspend keep nothing in registers.
  Offset start = frames.frame().kind == FrameKind::kNative ? 0 : -Offset{sizeof(SavedRegisters)};
  bool is_reusable = true;
  for (size_t count = 0, length = kNewestSegmentLength; !frames.frame().enters_continuation();) {
    const Frame& frame = frames.frame();
    if (pins_continuation(frame)) return false;
    if (frame.kind != FrameKind::kNative) is_reusable &= add_java_frame(frame, anchor);
    const auto link = static_cast<Offset>(frame.fp - anchor);
    frames.next();
    add_return(link, frames.frame());
    if (++count < length && !frames.frame().enters_continuation()) continue;
    const Offset end = link + Offset{sizeof(FrameLink)};
    parts.push_back({start, end, static_cast<uint32_t>(slots.size()),
                     static_cast<uint32_t>(kept.size()),
                     static_cast<uint32_t>(lock_holders_.size())});
    segment_bytes += FrozenSegment::size_of(0, end - start);
    start = link;
    count = 0;
    length = std::min(2 * length, kLongestSegmentLength);
  }
  element_count = slots.size() + kept.size();
  is_reusable_ = is_reusable;
  return true;
}

void FreezePlan::add_return(Offset link, const Frame& frame) {
  returns_.push_back(
      {link, frame.kind == FrameKind::kTemplate ? frame.header().position : 0, frame.pc});
}

// False if a frame with the same Return may one day need another plan.
bool FreezePlan::add_java_frame(const Frame& frame, Address anchor) {
  const bool has_fixed_map = list_reference_slots(frame, anchor, slots);
  if (frame.kind == FrameKind::kTemplate) {
    lock_holders_.push_back({.template_frame = static_cast<Offset>(frame.fp - anchor)});
  } else if (const uint32_t count = held_lock_count(*frame.code, *frame.site); count != 0) {
    lock_holders_.push_back({.lock_count = count});
  }

  Code* code = frame.code->method != nullptr ? frame.code : nullptr;
  const Class* type = code != nullptr ? nullptr : &frame.header().method->keeper();
  if (type != nullptr && !can_be_unloaded(*type)) return has_fixed_map;
  const size_t first_of_part = parts.empty() ? 0 : parts.back().kept_end;
  if (kept.size() == first_of_part || kept.back().code != code || kept.back().type != type)
    kept.push_back({code, type});
  return has_fixed_map;
}

// A frame that waits for a lock counts it already. That, like locks that do not nest, can only give
// a lock to a newer part than its own, which is thawed sooner.
void FreezePlan::assign_locks(Address anchor, uint32_t first, uint32_t end) {
  size_t next = 0;
  for (Part& part : parts) {
    for (; next < part.lock_holders_end && end != first; ++next) {
      const auto [template_frame, lock_count] = lock_holders_[next];
      if (template_frame == 0) {
        end -= std::min(lock_count, end - first);
      } else {
        static_assert(TemplateFrame::kNoLocks == UINT32_MAX);
        const uint32_t mark = TemplateFrame::at(anchor + template_frame).lock_mark;
        end = std::clamp<uint32_t>(mark / sizeof(LockEntry), first, end);
      }
    }
    part.first_lock = end;
  }
  parts.back().first_lock = first;
}

}  // namespace bromo::runtime
