// How frames that are not on a stack keep their code alive.
//
// A code's keeper is an Object[] of all that the code refers to, and the code holds the keeper
// weakly. A frozen frame holds the keeper strongly, and code whose keeper is alive counts as
// running.
#pragma once

#include "layout/code/code.h"
#include "threads/thread.h"

namespace bromo::code {

// Returns the code's keeper, creating it if need be. The code belongs to a method and has a frame
// on the thread's stack.
Throws<Handle> keeper_of(Thread& thread, Code& code, const Class& object_array);

// Returns null if the code has no keeper.
Ref find_keeper(const Code& code);
// Returns the keeper, or null, without keeping it alive.
Ref peek_keeper(const Code& code);

// Frees the keeper's weak root. Called before the code is freed.
void forget_keeper(Code& code);
// While this count stays the same, a return address keeps its meaning.
uint64_t freed_code_count();

}  // namespace bromo::code
