// Where the system limits the process's memory, a program can take all of it, and gets an
// OutOfMemoryError. So that the VM can go on, it holds some back for what it cannot do without.
#pragma once

#include "base/units.h"

namespace bromo {

// At the start, and before the program takes native memory: holds back what there is room for.
void keep_spare_memory();

// The system has refused memory that the VM needs. Gives up the spare memory, so that the caller
// can try again. If there is none, the VM ends.
void use_spare_memory(const char* purpose);

// Holds back a little more while it lasts, as far as there is room, so that what is allocated
// meanwhile leaves that much free.
class SpareMemoryScope : Immovable {
 public:
  SpareMemoryScope();
  ~SpareMemoryScope();

 private:
  Address start_ = 0;
  size_t bytes_ = 4 * kMiB;
};

// As realloc, but for memory that the VM needs.
void* reallocate_needed(void* block, size_t bytes, const char* purpose);

}  // namespace bromo
