// All that the page of `bromo report` shows.
#pragma once

#include "heapwalk/histogram.h"
#include "heapwalk/thread_dump.h"
#include "inspect/paths.h"
#include "inspect/region_map.h"
#include "inspect/retained.h"

namespace bromo::inspect {

// Something that retains a large part of the heap.
struct Suspect {
  // Where the memory piles up: the last single object on the way that still retains most of it.
  RetainedNode holder;
  std::vector<PathStep> path;
};

struct Report {
  std::string target;
  std::vector<Suspect> suspects;
  RetainedNode retained;
  heapwalk::Histogram histogram;
  RegionMap regions;
  heapwalk::ThreadDump threads;
};

std::vector<Suspect> find_suspects(const ObjectGraph& graph, const RetainedNode& heap);

std::string to_page(const Report& report, const heapwalk::Caveats& caveats);

}  // namespace bromo::inspect
