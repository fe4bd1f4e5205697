// java.lang.LiveStackFrame: the locals, operands and monitors that a StackWalker can show.
#pragma once

#include <vector>

#include "layout/frames/frame_walker.h"
#include "threads/java_call.h"

namespace bromo::api {

class LiveFrame {
 public:
  // Captures the activation at `depth` in the stack, which is the thread's own or a fresh copy.
  // Reaches no safepoint, and leaves handles.
  LiveFrame(Thread& thread, const ThreadRecord& stack, int32_t depth);

  // Fills in a LiveStackFrameInfo.
  Throws<void> describe(Thread& thread, Handle info) const;

 private:
  bool is_optimized_;
  uint32_t local_count_ = 0;
  std::vector<JavaValue> slots_;  // References and longs: the locals, then the operands.
  std::vector<JavaValue> monitors_;
};

}  // namespace bromo::api
