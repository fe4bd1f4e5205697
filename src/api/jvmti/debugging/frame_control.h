// Popping frames, returning from them early, and asking to hear of their end.
//
// PopFrame and ForceEarlyReturn only leave a FrameAction, and move the thread's frames to the
// interpreter. The thread carries the action out itself, before the frame's next instruction.
#pragma once

#include "layout/frames/frame_walker.h"
#include "threads/thread.h"

namespace bromo::jvmti {

// Whether there is a FrameAction for the thread's newest frame.
bool has_frame_action(Thread& thread);

// Carries out the newest frame's FrameAction, and returns whether there was one. If so, the
// thread's `resumption` says where to go on, and nothing may reach a safepoint first.
bool carry_out_frame_action(Thread& thread, bool has_posted_exit = false);

// Makes the activation `oldest`, and the newer ones, end without a FramePop event.
void forget_frame_pops(Thread& thread, const ActivationWalker& oldest);

}  // namespace bromo::jvmti
