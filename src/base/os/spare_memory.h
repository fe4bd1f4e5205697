// Where the system limits the process's memory, a program can take all of it, and gets an
// OutOfMemoryError. So that the VM can go on, it holds some back for what it cannot do without.
#pragma once

#include "base/units.h"

namespace bromo {

// Holds back as much spare memory as there is room for. Called at start-up, and before the program
// takes native memory.
void keep_spare_memory();

// Releases spare memory, so that the caller can retry an allocation that the system refused. The VM
// exits if none is left.
void use_spare_memory(const char* purpose);

// Holds back a little more memory while the scope lasts, as far as there is room, so that what is
// allocated meanwhile leaves that much free.
class SpareMemoryScope : Immovable {
 public:
  SpareMemoryScope();
  ~SpareMemoryScope();

 private:
  Address start_ = 0;
  size_t bytes_ = 4 * kMiB;
};

// Like realloc, but falls back on the spare memory, and exits the VM rather than fail.
void* reallocate_needed(void* block, size_t bytes, const char* purpose);

}  // namespace bromo
