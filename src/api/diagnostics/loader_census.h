// What each class loader holds, as plain data.
#pragma once

#include <string>
#include <vector>

#include "base/units.h"

namespace bromo::diagnostics {

struct LoaderEntry {
  size_t total_bytes() const { return class_bytes + arena_bytes; }
  size_t used_bytes() const { return total_bytes() - free_bytes; }

  Address object;  // 0 for the boot loader.
  Address record;  // 0 for one that has no class, and is only the parent of another.
  size_t parent;   // An index. The boot loader is the first, and its own parent.
  std::string name;
  std::string type;
  std::string description;           // As in messages.
  std::vector<std::string> classes;  // Without arrays.
  size_t class_bytes;                // In the class space.
  size_t arena_bytes;
  size_t free_bytes;  // Of the arenas.
  size_t dictionary_entries;
  size_t dictionary_buckets;
};

// A loader follows its parent. The caller is running.
std::vector<LoaderEntry> take_loader_census();

}  // namespace bromo::diagnostics
