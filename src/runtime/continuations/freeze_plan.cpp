#include "runtime/continuations/freeze_plan.h"

#include <algorithm>

#include "code/keepers.h"
#include "layout/metadata/loader.h"
#include "runtime/continuations/continuations.h"

namespace bromo::runtime {
namespace {

// In frames. A thread mostly yields again close to where it last did, so the newest segment is
// short. Each older one is twice as long, which keeps a long way back cheap.
constexpr size_t kNewestSegmentLength = 4;
constexpr size_t kLongestSegmentLength = 32;

}  // namespace

// A return address settles a compiled frame's map, unless other code has taken its place.
bool FreezePlan::still_holds(Address anchor) const {
  if (!is_reusable_ || freed_code_count_ != code::freed_code_count()) return false;
  Address fp = anchor;
  for (const auto [offset, pc] : returns_) {
    const FrameLink& link = *at_address<FrameLink>(fp);
    if (fp != anchor + offset || link.return_pc != pc) return false;
    fp = link.caller_fp;
  }
  return true;
}

bool FreezePlan::take(const ThreadRecord& thread, FrozenFrames older_frames) {
  const Address anchor = thread.anchor;
  if (older_frames == FrozenFrames::kSkip && still_holds(anchor)) return true;
  const auto offset_of = [&](Address address) { return static_cast<Offset>(address - anchor); };
  parts.clear();
  slots.clear();
  kept.clear();
  returns_.clear();
  is_reusable_ = false;
  freed_code_count_ = code::freed_code_count();

  FrameWalker frames{thread, older_frames};
  returns_.push_back({0, frames.frame().pc});
  // The wrappers that suspend keep nothing in registers.
  Offset start = frames.frame().kind == FrameKind::kNative ? 0 : -Offset{sizeof(SavedRegisters)};
  bool has_template_frame = false;
  for (size_t count = 0, length = kNewestSegmentLength; !frames.frame().enters_continuation();) {
    const Frame& frame = frames.frame();
    if (pins_continuation(frame)) return false;
    if (frame.kind != FrameKind::kNative) {
      list_reference_slots(frame, anchor, slots);
      note_keeper(frame);
    }
    has_template_frame |= frame.kind == FrameKind::kTemplate;
    const Offset link = offset_of(frame.fp);
    frames.next();
    returns_.push_back({link, frames.frame().pc});
    if (++count == length || frames.frame().enters_continuation()) {
      parts.push_back({start, link + Offset{sizeof(FrameLink)}, static_cast<uint32_t>(slots.size()),
                       static_cast<uint32_t>(kept.size())});
      start = link;
      count = 0;
      length = std::min(2 * length, kLongestSegmentLength);
    }
  }
  is_reusable_ = !has_template_frame;
  return true;
}

void FreezePlan::note_keeper(const Frame& frame) {
  Code* code = frame.code->method != nullptr ? frame.code : nullptr;
  const Class* type = code != nullptr ? nullptr : &frame.header().method->keeper();
  if (type != nullptr && !can_be_unloaded(*type)) return;
  const size_t first_of_part = parts.empty() ? 0 : parts.back().kept_end;
  if (kept.size() == first_of_part || kept.back().code != code || kept.back().type != type)
    kept.push_back({code, type});
}

}  // namespace bromo::runtime
