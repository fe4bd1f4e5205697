#include "api/sampler/stack_walk.h"

#include <bit>
#include <optional>

#include "api/sampler/heap_visit.h"

namespace bromo::sampler {
namespace {

FrameTier tier_of(const Activation& activation) {
  // Asking the method would cost a cache miss for each frame.
  if (activation.scope == nullptr && activation.place.method->is_native())
    return FrameTier::kNative;
  if (activation.tier == CodeKind::kInterpreter) return FrameTier::kInterpreted;
  const bool is_inlined =
      activation.scope != nullptr && activation.scope->caller != Scope::kOutermost;
  return is_inlined ? FrameTier::kInlined : FrameTier::kCompiled;
}

// The caller's own frames are whole, so their links need no checks. False if it meets frozen ones.
bool walk_own_stack(const Thread& thread, const auto& visit) {
  for (ActivationWalker each{FrameWalker{thread, FrozenFrames::kSkip}}; !each.done(); each.next()) {
    const Frame& frame = each.frame();
    if (frame.has_frozen_callees()) return false;
    const CodeKind tier =
        frame.kind == FrameKind::kNative ? CodeKind::kNativeWrapper : frame.code->kind;
    if (!visit(Activation{{&each.method(), each.bci()}, tier, each.scope(), &frame})) break;
  }
  return true;
}

}  // namespace

bool walk_stack(const Thread& thread, const StackRegisters* registers,
                FunctionRef<bool(const Activation&)> visit) {
  std::optional<HeapVisit> heap_visit;
  const auto resolve = [&](Ref reference) {
    if (registers == nullptr) return HeapVisit::newest_copy(reference);
    if (!heap_visit) heap_visit.emplace(*Thread::current());
    return heap_visit->resolve(reference);
  };
  CautiousWalker walker{{thread.stack_bottom, thread.stack_top}, thread.anchor, registers};
  walker.for_each_activation(resolve, visit);
  return !walker.is_broken();
}

std::optional<uint64_t> fingerprint_own_stack(const Thread& thread, uint32_t frame_count) {
  BROMO_ASSERT((thread.anchor & kNativeAnchor) != 0);
  uint64_t fingerprint = 0;
  for (Address fp = thread.anchor & ~kNativeAnchor; frame_count-- != 0;) {
    const FrameLink& link = *at_address<FrameLink>(fp);
    fp = link.caller_fp;
    const CodeKind kind = code_at(link.return_pc)->kind;
    if (kind == CodeKind::kEntry && EntryFrame::at(fp).outer_anchor == 0) break;
    if (kind == CodeKind::kEntry || kind == CodeKind::kNativeWrapper) return std::nullopt;
    const uint64_t position = kind == CodeKind::kOptimized ? 0 : TemplateFrame::at(fp).position;
    fingerprint =
        std::rotl(fingerprint, 29) * 0x9E3779B97F4A7C15 + (link.return_pc ^ position << 32);
  }
  return fingerprint;
}

void Stack::take(const Thread& thread, const StackRegisters* registers, StackStyle style,
                 SkippedFrames skipped) {
  const uint32_t most = std::min(style.max_frames, kCapacity);
  uint32_t count = 0;
  is_cut = false;
  const auto add = [&](const Activation& activation) __attribute__((always_inline)) {
    Method& method = *activation.place.method;
    if (!style.keeps_carrier_frames && activation.frame != nullptr &&
        activation.frame->enters_virtual_thread())
      return false;
    if ((!style.keeps_hidden_frames && method.is_hidden) || skipped.newest-- > 0 ||
        (skipped.others && (*skipped.others)(method))) {
      return true;
    }
    if (count == most) {
      is_cut = true;
      return false;
    }

    storage[count++] = {&method, static_cast<uint16_t>(activation.place.bci), tier_of(activation)};
    return true;
  };
  const bool is_own_platform_thread = registers == nullptr && &thread == Thread::current() &&
                                      thread.current_thread == thread.carrier_thread;
  const bool is_whole =
      is_own_platform_thread ? walk_own_stack(thread, add) : walk_stack(thread, registers, add);
  frame_count = count;
  is_cut |= !is_whole;
}

}  // namespace bromo::sampler
