#include "layout/frames/carrier_view.h"

#include "layout/frames/frame_walker.h"

namespace bromo {
namespace {

// Returns the frame pointer of the frame that enters the virtual thread, or 0 if there is none.
Address virtual_thread_entry(const ThreadRecord& thread) {
  if (thread.current_thread == thread.carrier_thread) return 0;
  FrameWalker frames{thread, FrozenFrames::kSkip};
  while (!frames.done() && !frames.frame().enters_virtual_thread()) frames.next();
  return frames.frame().fp;
}

}  // namespace

bool has_virtual_frames(const ThreadRecord& thread) { return virtual_thread_entry(thread) != 0; }

ThreadRecord carrier_view(const ThreadRecord& thread) {
  ThreadRecord view = thread;
  view.current_thread = thread.carrier_thread;
  if (const Address entry = virtual_thread_entry(thread)) {
    view.anchor = entry;  // Like an exit frame, the entry leads to a caller with no live registers.
    view.lock_top = view.lock_base + TemplateFrame::at(entry).lock_mark / sizeof(LockEntry);
    view.frozen_locks = {};
    view.jni_locks.clear();
    view.awaited_object = {};
    view.is_waiting = false;
  }
  return view;
}

}  // namespace bromo
