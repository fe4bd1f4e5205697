// Objects counted by class.
#pragma once

#include "heapwalk/snapshot.h"

namespace bromo::heapwalk {

struct HistogramRow {
  std::string name;    // As Class.getName gives it.
  std::string module;  // With its version; empty for an unnamed one.
  size_t instances;
  size_t bytes;
};

struct Histogram {
  std::vector<HistogramRow> classes;  // Most bytes first.
  size_t instances = 0;
  size_t bytes = 0;
};

Histogram count_by_class(const HeapReader& heap, const ObjectSet& objects);

// In the columns of `jmap -histo`.
std::string format_histogram(const Histogram& histogram);

}  // namespace bromo::heapwalk
