// What writing code that other threads run needs of the instruction set.
#pragma once

#include "base/units.h"

namespace bromo {

// Sites lie at least this far apart, and the last one at least this far from the end of the code.
extern const uint32_t kPatchedCallBytes;

// Overwrites the bytes at `pc` with a call of `target`. No thread may be executing them, nor run
// them before `publish_code`.
void patch_call(Address pc, Address target);

// Changes the target of the Masm::call_retargetable that returns to `return_pc`, while threads may
// be executing it. They call the old target or the new one, until its kPatchedCallBytes have been
// published. One thread at a time patches a piece of code.
void retarget_call(Address return_pc, Address target);

// Comes between writing instructions and letting any thread reach them. When it returns, no
// instruction cache holds what the bytes were before, and every thread of the process has
// synchronised its context or will before it runs on. So the memory may have held other code.
void publish_code(Address start, size_t bytes);
// Its two steps, for many pieces of code at once.
void flush_code(Address start, size_t bytes);
void synchronize_contexts();

// Only for assertions: whether the bytes are still what they were when they were last flushed.
bool is_flushed(Address start, size_t bytes);

}  // namespace bromo
