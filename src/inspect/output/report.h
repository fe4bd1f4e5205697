// All that the page of `bromo report` shows.
#pragma once

#include "inspect/analyses/browsing.h"
#include "inspect/analyses/suspects.h"
#include "inspect/heaps/heap.h"

namespace bromo::inspect {

struct Report {
  std::string target;
  std::vector<Suspect> suspects;
  RetainedNode retained;
  std::vector<BrowsedObject> objects;
  std::vector<heapwalk::HistogramRow> classes;  // The largest, named as in source code.
  std::optional<RegionMap> regions;
  heapwalk::ThreadDump threads;
};

Report make_report(Heap& heap);

}  // namespace bromo::inspect
