// Finds deflated entries by their bytes, in the jars that the process has open. A jar that is
// stored in another is searched with it.
#pragma once

#include <string_view>
#include <vector>

#include "base/function_ref.h"
#include "cache/loading/class_source.h"

namespace bromo::cache {

// The search compares this many bytes of each entry at first.
inline constexpr size_t kEntryHeadBytes = 64;

struct WantedEntry {
  uint64_t head_digest;
  ClassSource* source;
};

// Sets the offset of each source that is found, and then calls `found` with it and its jar's path.
void search_open_jars(std::vector<WantedEntry> wanted,
                      FunctionRef<void(ClassSource&, std::string_view path)> found);

}  // namespace bromo::cache
