// How frames that are not on a stack keep their code.
//
// A code's keeper is an Object[] of all that the code refers to, and the code holds it weakly. A
// frozen frame holds it strongly, and code whose keeper is alive counts as running.
#pragma once

#include "layout/code/code.h"
#include "threads/thread.h"

namespace bromo::code {

// The code belongs to a method and has a frame on the thread's stack.
Throws<Handle> keeper_of(Thread& thread, Code& code, const Class& object_array);

// Null if it has none.
Ref find_keeper(const Code& code);
// The keeper, or null, without keeping it alive.
Ref peek_keeper(const Code& code);

// Before the code is freed.
void forget_keeper(Code& code);
// While this stays the same, a return address keeps its meaning.
uint64_t freed_code_count();

}  // namespace bromo::code
