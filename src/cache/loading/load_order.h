// The record of which class files a run read from jars and from the runtime image, in order.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "cache/loading/class_source.h"
#include "threads/thread.h"

namespace bromo::cache {

struct LoadOrder {
  const char* place_of(const ClassSource& source) const { return &texts[source.place]; }

  std::vector<ClassSource> sources;
  std::string texts;  // Each text ends in a NUL.
};

// Appends to this run's order, and sets the source's `place`. Reaches no safepoint.
void note_class_source(ClassSource source, std::string_view place);
// The same for a deflated class file from who knows where. Its jar is searched for when the order
// is recorded.
void note_unlocated_source(uint64_t packed_digest, std::span<const std::byte> packed);
// A source of the old order was not where that says.
void note_moved_source();
// Records this run's order, if the cache lacks much of it.
void keep_load_order(Thread& thread);

// Returns an empty order if the record is missing or damaged.
LoadOrder read_old_load_order(Thread& thread);

}  // namespace bromo::cache
