// Sampled objects that are still alive: the suspects of a leak.
#pragma once

#include "threads/thread.h"

namespace bromo::jfr {

// For an object that has just been allocated. False if it is too soon after the last. It reaches no
// safepoint.
bool consider_old_object(const NoSafepoint& scope, Ref object, size_t bytes, int64_t ticks);

// It spends up to `search_ticks` on paths to them, with the world stopped. Only `includes_new`
// reports those that no collection has looked at yet.
void emit_old_objects(Thread& thread, int64_t search_ticks, bool includes_new);

void forget_old_objects();

}  // namespace bromo::jfr
