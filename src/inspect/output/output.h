// Each command's result, for people and for programs.
#pragma once

#include "inspect/analyses/comparison.h"
#include "inspect/output/report.h"
#include "inspect/recordings/timeline.h"
#include "inspect/vm/method_details.h"

namespace bromo::inspect {

struct Methods {
  std::vector<MethodDetails> methods;
};

std::string to_text(const heapwalk::ThreadDump& dump);
std::string to_text(const heapwalk::Histogram& histogram);
std::string to_text(const RetainedNode& heap);
std::string to_text(const Suspects& result);
std::string to_text(const Comparison& comparison);
std::string to_text(const Paths& result);
std::string to_text(const ObjectDetails& object);
std::string to_text(const RegionMap& map);
std::string to_text(const Methods& result);

// For those, a Report and a Timeline: an object with their members, and "caveats".
template <typename Result>
std::string encode_json(const Result& result, const heapwalk::Caveats& caveats);

}  // namespace bromo::inspect
