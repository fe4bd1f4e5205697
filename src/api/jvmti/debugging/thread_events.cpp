// The starts and ends of threads, and the mounting of virtual threads.

#include "api/jvmti/core/events.h"
#include "api/jvmti/core/hooks.h"
#include "api/jvmti/core/interpreting.h"
#include "api/jvmti/core/thread_flags.h"
#include "api/jvmti/core/thread_states.h"
#include "api/jvmti/debugging/frame_control.h"
#include "api/jvmti/debugging/suspension.h"
#include "api/jvmti/inspection/stacks.h"
#include "baseline/baseline.h"

namespace bromo::jvmti {
namespace {

using Callbacks = jvmtiEventCallbacks;

// From here on the thread is the Java thread that it says it is.
void end_switch(Thread& thread) {
  ToolState::of(thread).is_switching = false;
  update_thread(thread, thread);
}

void begin_switch(Thread& thread) {
  ToolState::of(thread).is_switching = true;
  update_thread(thread, thread);
}

void post_switch(Thread& thread, jvmtiEvent event) {
  post_extension<jthread>(thread, event, Handle{&thread.current_thread});
}

}  // namespace

void on_thread_started(Thread& thread) {
  update_thread(thread, thread);
  // The first thread is announced after the VM.
  if (vm_phase() >= Phase::kEarlyStart) post(thread, &Callbacks::ThreadStart);
}

void on_thread_ending(Thread& thread) { post(thread, &Callbacks::ThreadEnd); }

void on_thread_ended(Thread& thread) {
  forget_thread_state(thread.carrier_thread);
  delete std::exchange(thread.tool_state, nullptr);
}

void on_virtual_thread(Thread& thread, Handle virtual_thread, VirtualThreadStep step) {
  switch (step) {
    case VirtualThreadStep::kMounting:
      wait_for_resumption(thread, virtual_thread);
      return begin_switch(thread);
    case VirtualThreadStep::kStart:
      end_switch(thread);
      post(thread, &Callbacks::VirtualThreadStart);
      return post_switch(thread, kMountEvent);
    case VirtualThreadStep::kMounted:
      // Frozen frames have missed whatever was done to the others.
      if (baseline::observes_instructions())
        interpret_frames(thread, thread,
                         [](const Frame& frame) { return runs_outdated_code(frame); });
      end_switch(thread);
      return post_switch(thread, kMountEvent);
    case VirtualThreadStep::kEnd:
      post_switch(thread, kUnmountEvent);
      post(thread, &Callbacks::VirtualThreadEnd);
      thread.handle_tool_requests();
      forget_thread_state(virtual_thread.peek());
      return begin_switch(thread);
    case VirtualThreadStep::kUnmounting:
      post_switch(thread, kUnmountEvent);
      return begin_switch(thread);
    case VirtualThreadStep::kUnmounted:
      // The carrier's newest frames have returned unseen.
      forget_frame_pops(thread, newest_visible(thread));
      return end_switch(thread);
    case VirtualThreadStep::kDisableSuspend:
    case VirtualThreadStep::kEnableSuspend:
      ToolState::of(thread).defers_suspension = step == VirtualThreadStep::kDisableSuspend;
      return update_thread(thread, thread);
  }
}

}  // namespace bromo::jvmti
