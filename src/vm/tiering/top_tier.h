// A method's way from standard code to the top tier: code that profiles, perhaps more of it as
// inlining reaches further, and then the final code.
#pragma once

#include "layout/code/code.h"
#include "threads/thread.h"

namespace bromo::vm {

// Whether the method has attempts left.
bool may_enter_top_tier(const Method& method);

// Compiles the method's next code on that way, as optimizer::compile would.
Code* compile_for_top_tier(Thread& thread, Method& method);

// Whether the profiling `code` has seen enough to be replaced.
bool has_profiled_enough(const Code& code);

// The CPU time that all calls of `compile_for_top_tier` have taken.
int64_t top_tier_compile_nanos();

}  // namespace bromo::vm
