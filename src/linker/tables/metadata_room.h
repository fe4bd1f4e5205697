// Allocating metadata: collecting when there is no room, and OutOfMemoryError if that frees too
// little.
//
// An `attempt` allocates, reaches no safepoint, and returns false if an allocation has failed. It
// may then be run again, so it must have published nothing.
#pragma once

#include "base/function_ref.h"
#include "layout/metadata/loader.h"
#include "layout/metadata/metadata_arena.h"
#include "threads/thread.h"

namespace bromo::linker {

// Allocates what a program can have any number of: classes, loaders, modules and packages. They
// need about `bytes`, within the limit and outside the reserve (layout/metadata/metadata_limit.h).
Throws<void> admit_metadata(Thread& thread, LoaderKind owner, size_t bytes,
                            FunctionRef<bool()> attempt);

// Allocates what admitted classes and loaders need later, such as resolved entries. Fails only if
// the space is full.
Throws<void> take_metadata(Thread& thread, FunctionRef<bool()> attempt);

template <typename T>
Throws<T*> make_metadata(Thread& thread, MetadataArena& arena) {
  T* record = nullptr;
  if (!take_metadata(thread, [&] { return (record = arena.make<T>()) != nullptr; }))
    return thread.thrown();
  return record;
}

}  // namespace bromo::linker
