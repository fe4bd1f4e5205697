// What the linker needs of later layers.
#pragma once

#include "threads/thread.h"

namespace bromo::linker {

struct LinkerHooks {
  // The functions of runtime/monitors/monitors.h, for loaders that are not parallel capable.
  void (*enter_monitor)(Thread& thread, Handle object);
  void (*release_locks_above)(Thread& thread, size_t depth);
  // Optional. Called just before a class's initialiser would run.
  Throws<void> (*class_initializing)(Thread& thread, const Class& type) = nullptr;
};

inline LinkerHooks linker_hooks;

}  // namespace bromo::linker
