// What the runtime does for a thread or a method that a debugger observes.
#pragma once

#include "layout/frames/frame_walker.h"
#include "threads/thread.h"

namespace bromo::runtime {

// Whether the thread's newest frame, which runs `method`, may not move to compiled code.
bool must_interpret(Thread& thread, const Method& method);

// The depth of a template frame's operand stack before its current instruction.
uint32_t operand_depth(const Frame& frame);

// Makes a frame of baseline code continue in the interpreter. `callee_link` holds the frame's
// return address. The frame's thread is the caller or is stopped.
void move_to_interpreter(const Frame& frame, FrameLink& callee_link);

}  // namespace bromo::runtime
