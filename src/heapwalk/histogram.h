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

// Counts the objects of any kind of heap, whose classes are numbered from 0.
class HistogramBuilder {
 public:
  explicit HistogramBuilder(size_t class_count) : tallies_(class_count) {}

  void add(uint32_t class_number, size_t bytes) {
    ++tallies_[class_number].instances;
    tallies_[class_number].bytes += bytes;
  }
  // `name_row` gives a row with only its name and module.
  Histogram finish(FunctionRef<HistogramRow(uint32_t class_number)> name_row) const;

 private:
  struct Tally {
    size_t instances;
    size_t bytes;
  };
  std::vector<Tally> tallies_;
};

Histogram count_by_class(const HeapReader& heap, const ObjectSet& objects);

// In the columns of `jmap -histo`.
std::string format_histogram(const Histogram& histogram);

}  // namespace bromo::heapwalk
