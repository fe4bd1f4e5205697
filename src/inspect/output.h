// Each command's result, for people and for programs.
#pragma once

#include "inspect/method_details.h"
#include "inspect/object_details.h"
#include "inspect/report.h"

namespace bromo::inspect {

struct Paths {
  size_t objects;  // All that were asked about and are reachable.
  std::vector<Path> paths;
};

struct Methods {
  std::vector<MethodDetails> methods;
};

std::string to_text(const heapwalk::ThreadDump& dump);
std::string to_text(const heapwalk::Histogram& histogram);
std::string to_text(const RetainedNode& heap);
std::string to_text(const Paths& result);
std::string to_text(const ObjectDetails& object);
std::string to_text(const RegionMap& map);
std::string to_text(const Methods& result);

// For those and a Report: an object with their members, and "caveats".
template <typename Result>
std::string encode_json(const Result& result, const heapwalk::Caveats& caveats);

}  // namespace bromo::inspect
