// Frames are only walked over here; they stay on the stack until the resumption. So finding a
// handler may load classes and collect.
#include "runtime/frames/unwinding.h"

#include <algorithm>
#include <optional>

#include "base/log/log.h"
#include "heap/access.h"
#include "layout/code/site_description.h"
#include "linker/resolution/resolution.h"
#include "runtime/entry_points.h"
#include "runtime/frames/deoptimization.h"
#include "runtime/frames/stack_overflow.h"
#include "runtime/monitors/monitors.h"
#include "threads/stubs.h"
#include "threads/tool_hooks.h"

namespace bromo::runtime {
namespace {

class Unwinder {
 public:
  explicit Unwinder(Thread& thread)
      : thread_{thread}, scope_{thread}, exception_{thread.take_exception()} {}

  // `sp` is the stack pointer of the walker's frame.
  const Resumption* run(FrameWalker frames, Address sp) {
    for (;; frames.next()) {
      const Frame& frame = frames.frame();
      if (const Resumption* resumption = try_frame(frame, sp)) {
        close_reserved_zone_below(thread_, frame.fp);
        return resumption;
      }
      sp = frame.fp + sizeof(FrameLink);
    }
  }

  // A tool has to see each frame on top of the stack, so the exception leaves only the newest.
  const Resumption* run_observed() {
    const Frame frame = FrameWalker{thread_}.frame();
    if (frame.kind == FrameKind::kTemplate) {
      const std::optional<Bci> handler = find_handler(*frame.header().method, frame.header().bci());
      const Resumption* overruled =
          tool_hooks.exception_in_frame(thread_, exception_, handler.has_value());
      if (overruled != nullptr) return overruled;
      if (handler) return interpret_handler(frame, *handler);
      leave_template(frame);
    } else if (frame.kind == FrameKind::kOptimized) {
      if (frame.code->state == CodeState::kInvalidated || has_handler(frame)) {
        if (const Resumption* resumption = deoptimize(frame)) return resumption;
      }
      leave_optimized(frame);
    } else {
      if (frame.kind == FrameKind::kNative) tool_hooks.exception_leaving_native(thread_);
      if (const Resumption* resumption = try_frame(frame, thread_.anchor + sizeof(FrameLink)))
        return resumption;
    }
    const Address caller_fp = at_address<FrameLink>(frame.fp)->caller_fp;
    close_reserved_zone_below(thread_, caller_fp);
    thread_.process_frames_through(caller_fp);
    return resume(frame.fp, frame.fp, stubs.throw_from_caller);
  }

  // A handler may close a loop that has no other poll.
  void poll() {
    thread_.poll();
    thread_.handle_tool_requests_or_throw();
    if (thread_.has_exception()) replace_exception(thread_.thrown());
  }

  Handle exception() const { return exception_; }

  void leave_optimized(const Frame& frame) {
    if (thread_.lock_depth() == 0) return;
    const size_t count = held_lock_count(*frame.code, *frame.site);
    release_locks_above(thread_, thread_.lock_depth() - std::min(count, thread_.lock_depth()));
  }

 private:
  // Returns null if the exception leaves the frame.
  const Resumption* try_frame(const Frame& frame, Address sp) {
    if (frame.kind == FrameKind::kOptimized) return try_optimized(frame);
    if (frame.kind == FrameKind::kTemplate) return try_template(frame);
    if (frame.kind == FrameKind::kEntry) {
      thread_.pending_exception = exception_.peek();
      return resume(sp, frame.fp, frame.pc);
    }
    if (frame.header().method->is_synchronized()) leave_template(frame);
    return nullptr;
  }

  const Resumption* try_template(const Frame& frame) {
    TemplateFrame& header = frame.header();
    Method& method = *header.method;
    const std::optional<Bci> handler = find_handler(method, header.bci());
    if (!handler) {
      leave_template(frame);
      return nullptr;
    }
    // Finding the handler may have given a debugger the time to take the code away.
    if (frame.code == method.baseline_code && method.probes == nullptr &&
        thread_.traced_events == 0) {
      if (const Address pc = frame.code->jump_target(*handler))
        return resume(first_operand(frame), frame.fp, pc);
    }
    return interpret_handler(frame, *handler);
  }

  static Address first_operand(const Frame& frame) {
    return TemplateFrame::stack_pointer(frame.fp, frame.header().method->max_locals + 1);
  }

  const Resumption* interpret_handler(const Frame& frame, Bci handler) {
    // While the frame's reference map is still that of the call.
    thread_.process_frames_through(frame.fp);
    TemplateFrame& header = frame.header();
    header.position = header.method->bytecode.bits() + handler;
    header.resume_depth = 1;
    // The exit frame may lie where the operand goes, so the resumption puts it there.
    Resumption* resumption = resume(first_operand(frame), frame.fp, stubs.resume_at_instruction);
    resumption->image = &resumption->value;
    resumption->image_bytes = sizeof resumption->value;
    return resumption;
  }

  void leave_template(const Frame& frame) {
    const TemplateFrame& header = frame.header();
    if (header.lock_mark == TemplateFrame::kNoLocks) return;
    const size_t depth = header.lock_mark / sizeof(LockEntry);
    const bool is_balanced =
        thread_.lock_depth() == depth + (header.method->is_synchronized() ? 1 : 0);
    release_locks_above(thread_, depth);
    if (!is_balanced) replace_exception(thread_.raise(Error::kIllegalMonitorState));
  }

  const Resumption* try_optimized(const Frame& frame) {
    if (!has_handler(frame)) {
      leave_optimized(frame);
      return nullptr;
    }
    const Code& code = *frame.code;
    if (frame.site->landing_pad != 0 && code.state != CodeState::kInvalidated) {
      return resume(frame.fp - code.frame_bytes, frame.fp, code.start() + frame.site->landing_pad);
    }
    const Resumption* resumption = deoptimize(frame);
    if (resumption == nullptr) leave_optimized(frame);
    return resumption;
  }

  // Returns null if deoptimizing fails, which replaces the exception.
  const Resumption* deoptimize(const Frame& frame) {
    const auto resumption = deoptimize_for_exception(thread_, frame, exception_);
    if (!resumption) replace_exception(resumption.thrown());
    return resumption.value_or_default();
  }

  bool has_handler(const Frame& frame) {
    for (uint32_t index = frame.site->scope; index != Scope::kOutermost;) {
      const Scope& scope = frame.code->scopes[index];
      if (find_handler(*scope.method, Bci{scope.bci})) return true;
      index = scope.caller;
    }
    return false;
  }

  // Most methods have no handlers.
  [[gnu::always_inline]] std::optional<Bci> find_handler(Method& method, Bci bci) {
    return method.code().handlers.empty() ? std::nullopt : search_handlers(method, bci);
  }

  [[gnu::noinline]] std::optional<Bci> search_handlers(Method& method, Bci bci) {
    for (const classfile::ExceptionHandler entry : method.code().handlers) {
      if (!entry.covers(bci) || !catches(*method.version, entry.catch_type)) continue;
      record_deopt_reason(method, bci, DeoptReason::kException);
      if (log_enabled(LogTag::kExceptions)) {
        log(LogTag::kExceptions, "{} caught in {} from {} at {}",
            heap::type_of(exception_).external_name(), method.full_name(), bci, entry.handler);
      }
      return entry.handler;
    }
    return std::nullopt;
  }

  bool catches(ClassVersion& from, classfile::PoolIndex catch_type) {
    // Verification does not load Throwable, and a full heap may not let the catching class's loader
    // answer now.
    if (catch_type == 0 || from.pool().class_name(catch_type) == "java/lang/Throwable") return true;
    const auto type = linker::resolve_class(thread_, from, catch_type);
    if (type) return heap::is_instance(exception_, **type);
    replace_exception(type.thrown());
    return false;
  }

  void replace_exception(Thrown /*proof*/) { exception_ = thread_.take_exception(); }

  // Nothing may reach a safepoint after this.
  Resumption* resume(Address sp, Address fp, Address pc) {
    thread_.process_frames_through(fp);
    thread_.resumption = {.sp = sp, .fp = fp, .pc = pc, .value = exception_.peek().bits()};
    return &thread_.resumption;
  }

  Thread& thread_;
  HandleScope scope_;
  Handle exception_;
};

}  // namespace

const Resumption* unwind(Thread* thread) {
  Unwinder unwinder{*thread};
  unwinder.poll();
  notify_tools(tool_hooks.exception_thrown, *thread, unwinder.exception());
  if (thread->traced_events != 0) [[unlikely]]
    return unwinder.run_observed();
  return unwinder.run(FrameWalker{*thread}, thread->anchor + sizeof(FrameLink));
}

const Resumption* unwind_past(Thread& thread, FrameWalker frames) {
  Unwinder unwinder{thread};
  unwinder.leave_optimized(frames.frame());
  const Address sp = frames.frame().fp + sizeof(FrameLink);
  frames.next();
  return unwinder.run(frames, sp);
}

}  // namespace bromo::runtime
