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
// Records this run's order, if the cache lacks much of it.
void keep_load_order(Thread& thread);

bool has_old_load_order();
// Returns an empty order if the record is missing or damaged.
LoadOrder read_old_load_order(Thread& thread);

}  // namespace bromo::cache
