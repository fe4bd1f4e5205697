// The new frames start at the optimized frame's frame pointer and may reach over the frames that
// are doing this work. So they are built in a buffer, which the resumption copies into place.
#include "runtime/frames/deoptimization.h"

#include <algorithm>

#include "base/log/log.h"
#include "classfile/bytecode_stream.h"
#include "classfile/descriptor.h"
#include "code/installer.h"
#include "runtime/compilation_statistics.h"
#include "runtime/entry_points.h"
#include "runtime/frames/frame_values.h"
#include "runtime/frames/unwinding.h"
#include "runtime/hooks.h"
#include "runtime/monitors/monitors.h"
#include "target/code_patching.h"
#include "threads/java_call.h"
#include "threads/recorder_hooks.h"
#include "threads/stubs.h"

namespace bromo::runtime {
namespace {

uint32_t slot_total(const Scope& scope) { return scope.method->max_locals + scope.stack_depth; }

// Returns the result kind of the invoke that the scope is in.
ValueKind awaited_result(const Scope& scope) {
  const classfile::Instruction invoke{scope.method->code().bytecode, Bci{scope.bci}};
  return classfile::result_kind(scope.method->pool().descriptor(invoke.pool_index()));
}

Address resume_after_call(const Scope& scope) {
  return stubs.resume_after_call[slot_count(awaited_result(scope))];
}

class FrameRebuilder {
 public:
  FrameRebuilder(Thread& thread, const Frame& frame)
      : thread_{thread}, frame_{frame}, values_{frame} {
    for (uint32_t index = frame.site->scope; index != Scope::kOutermost;
         index = scopes_.back()->caller) {
      scopes_.push_back(&frame.code->scopes[index]);
    }
    std::reverse(scopes_.begin(), scopes_.end());
  }

  // The innermost frame continues at `pc`, with `value` in the result register.
  Throws<const Resumption*> rebuild(Address pc, JavaValue value) {
    notify_tools(tool_hooks.rebuilding_frame, thread_, values_);
    if (const auto made = values_.materialize(thread_); !made) return made.thrown();
    const size_t first_lock = restore_elided_locks();
    thread_.process_frames_through(frame_.fp);

    const NoSafepoint no_safepoint{thread_};
    allocate_image();
    const Address fp = write_frames(first_lock);
    const bool is_reference = value.kind() == ValueKind::kReference;
    thread_.resumption = {
        .sp = TemplateFrame::stack_pointer(fp, slot_total(*scopes_.back())),
        .fp = fp,
        .pc = pc,
        .value = is_reference ? value.as_handle().ref(no_safepoint).bits() : value.bits(),
        .image = thread_.deoptimization_buffer,
        .image_bytes = image_bytes_};
    return &thread_.resumption;
  }

 private:
  // Returns where the frame's locks start in the lock stack. No other thread can hold an object
  // whose lock was elided, so taking it never waits.
  size_t restore_elided_locks() {
    const std::vector<ElidedLock>& elided = values_.description().elided_locks;
    size_t count = 0;
    for (const Scope* scope : scopes_) count += scope->lock_count;
    const size_t first =
        thread_.lock_depth() - std::min(count - elided.size(), thread_.lock_depth());
    for (const ElidedLock& lock : elided) {
      const auto bits = static_cast<uint32_t>(values_.read(lock.object));
      enter_monitor(thread_, thread_.handle(Ref::from_bits(bits)));
      std::rotate(thread_.lock_base + first + lock.position, thread_.lock_top - 1,
                  thread_.lock_top);
    }
    return first;
  }

  void allocate_image() {
    for (const Scope* scope : scopes_) {
      image_bytes_ +=
          sizeof(FrameLink) + sizeof(TemplateFrame) + size_t{slot_total(*scope)} * kSlotBytes;
    }
    image_bytes_ -= sizeof(FrameLink);  // The outermost frame keeps its existing link.
    operator delete(thread_.deoptimization_buffer);
    thread_.deoptimization_buffer = operator new(image_bytes_);
  }

  // Where the image holds what will lie at a stack address.
  Address in_image(Address address) const {
    return address_of(thread_.deoptimization_buffer) + image_bytes_ - (frame_.fp - address);
  }

  // Returns the innermost frame pointer.
  Address write_frames(size_t first_lock) {
    size_t next_value = 0;
    Address fp = frame_.fp;
    for (const Scope* scope : scopes_) {
      const bool is_innermost = scope == scopes_.back();
      const bool is_calling = !is_innermost || frame_.site->resume == Resume::kAfterCall;
      TemplateFrame::at(in_image(fp)) = {
          .resume_depth = scope->stack_depth,
          .lock_mark = scope->lock_count == 0
                           ? TemplateFrame::kNoLocks
                           : static_cast<uint32_t>(first_lock * sizeof(LockEntry)),
          .position = (scope->method->bytecode.bits() + scope->bci) |
                      (is_calling ? TemplateFrame::kCalling : 0),
          .method = scope->method};
      first_lock += scope->lock_count;
      for (uint32_t slot = 0; slot < slot_total(*scope); ++slot) {
        *at_address<uint64_t>(in_image(fp + TemplateFrame::slot_offset(slot))) =
            values_.read_value(next_value++);
      }
      if (is_innermost) break;
      const Address callee_fp =
          TemplateFrame::stack_pointer(fp, slot_total(*scope)) - sizeof(FrameLink);
      *at_address<FrameLink>(in_image(callee_fp)) = {fp, resume_after_call(*scope)};
      fp = callee_fp;
    }
    BROMO_ASSERT(next_value == values_.description().values.size());
    return fp;
  }

  Thread& thread_;
  Frame frame_;
  FrameValues values_;
  std::vector<const Scope*> scopes_;  // Outermost first.
  size_t image_bytes_ = 0;
};

const Scope& innermost_scope(const Frame& frame) { return frame.code->scopes[frame.site->scope]; }

void give_up_code(const Frame& frame, DeoptReason deopt_reason) {
  if (log_enabled(LogTag::kDeoptimization)) {
    const Scope& scope = innermost_scope(frame);
    log(LogTag::kDeoptimization, "{}: {} at {}@{}", frame.code->display_name(),
        deopt_reason == DeoptReason::kNone ? "invalidated" : deopt_reason_name(deopt_reason),
        scope.method->full_name(), scope.bci);
  }
  if (deopt_reason != DeoptReason::kNone)
    notify_recorder(recorder_hooks.deoptimizing, *Thread::current(), frame, deopt_reason);
  if (!code::retire(*frame.code)) return;
  count_deoptimized_code(*frame.code);
  runtime_hooks.code_was_retired(*frame.code->method);
}

const Resumption* deoptimize_newest_frame(Thread& thread, const FrameWalker& frames) {
  // The code may still owe a volatile store its fence: see optimizer::merge_fences.
  std::atomic_thread_fence(std::memory_order_seq_cst);
  const HandleScope handles{thread};
  const Frame& frame = frames.frame();
  Address pc = stubs.resume_at_instruction;
  JavaValue result;
  if (frame.site->resume == Resume::kAfterCall) {
    const uint64_t bits = (*frame.registers)[kResultRegister];
    const ValueKind kind = awaited_result(innermost_scope(frame));
    pc = resume_after_call(innermost_scope(frame));
    result = kind == ValueKind::kReference
                 ? JavaValue{thread.handle(Ref::from_bits(static_cast<uint32_t>(bits)))}
                 : JavaValue::from_bits(kind, bits);
  }
  const auto resumption = FrameRebuilder{thread, frame}.rebuild(pc, result);
  return resumption ? *resumption : unwind_past(thread, frames);
}

}  // namespace

Throws<const Resumption*> deoptimize_for_exception(Thread& thread, const Frame& frame,
                                                   Handle exception) {
  give_up_code(frame, frame.site->landing_pad == 0 ? DeoptReason::kException : DeoptReason::kNone);
  return FrameRebuilder{thread, frame}.rebuild(stubs.resume_throwing, exception);
}

const Resumption* deoptimize(Thread* thread) {
  const FrameWalker frames{*thread};
  const Frame& frame = frames.frame();
  const Scope& scope = innermost_scope(frame);
  if (frame.site->deopt_reason != DeoptReason::kNone)
    record_deopt_reason(*scope.method, Bci{scope.bci}, frame.site->deopt_reason);
  give_up_code(frame, frame.site->deopt_reason);
  return deoptimize_newest_frame(*thread, frames);
}

const Resumption* deoptimize_invalidated(Thread* thread) {
  // The call that led here was patched in at the site, so its return address lies past it.
  at_address<FrameLink>(thread->anchor)->return_pc -= kPatchedCallBytes;
  const FrameWalker frames{*thread};
  give_up_code(frames.frame(), DeoptReason::kNone);
  return deoptimize_newest_frame(*thread, frames);
}

}  // namespace bromo::runtime
