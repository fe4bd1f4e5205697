#include "runtime/frames/stack_overflow.h"

#include "layout/frames/frame_walker.h"
#include "runtime/entry_points.h"
#include "runtime/threads/time_samples.h"
#include "threads/recorder_hooks.h"

namespace bromo::runtime {
namespace {

struct ReservedAccess {
  const Method* method = nullptr;
  Address fp = 0;
};

// Finds the oldest running @ReservedStackAccess method, if any.
ReservedAccess find_reserved_access(const Thread& thread) {
  ReservedAccess oldest;
  for (ActivationWalker activations{thread}; !activations.done(); activations.next()) {
    if (activations.method().has_reserved_stack_access)
      oldest = {&activations.method(), activations.frame().fp};
  }
  return oldest;
}

}  // namespace

void stack_overflow(Thread* thread, Link<Method> /*method*/) {
  const HandleScope scope{*thread};
  const auto [method, fp] =
      thread->watermark == 0 ? find_reserved_access(*thread) : ReservedAccess{};
  if (fp == 0) return static_cast<void>(thread->raise(Error::kStackOverflow));
  thread->stack_limit = thread->normal_stack_limit() - Thread::kReservedStackBytes;
  thread->set_watermark(fp);
  notify_recorder(recorder_hooks.reserved_stack_opened, *thread, *method);
}

bool close_reserved_zone_below(Thread& thread, Address fp) {
  if (thread.watermark == 0 || thread.watermark >= fp) return false;
  thread.stack_limit = thread.normal_stack_limit();
  thread.set_watermark(0);
  return true;
}

uint64_t poll_at_return(Thread* thread, uint64_t result, bool is_reference) {
  take_time_sample(*thread);
  const HandleScope scope{*thread};
  const Handle object =
      thread->handle(Ref::from_bits(is_reference ? static_cast<RefBits>(result) : 0));
  thread->wait_while_stopped();
  thread->handle_tool_requests_or_throw();
  if (close_reserved_zone_below(*thread, at_address<FrameLink>(thread->anchor)->caller_fp)) {
    static_cast<void>(
        thread->raise(Error::kStackOverflow,
                      "Delayed StackOverflowError due to ReservedStackAccess annotated method"));
  }
  return is_reference ? object.peek().bits() : result;
}

}  // namespace bromo::runtime
