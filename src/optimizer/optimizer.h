// The optimizing compiler, as the tiering policy sees it.
#pragma once

#include "layout/code/code.h"
#include "threads/thread.h"

namespace bromo::optimizer {

// Compiles and installs the method. With an `osr_bci` other than kNotOsr, compiles code that adopts
// a template frame at that loop header instead. Returns null on failure, and then sets
// Method::is_unoptimizable if trying again is futile. The thread is running and inside a
// HandleScope. It reaches safepoints, but runs no Java code and loads no class.
Code* compile(Thread& thread, Method& method, int32_t osr_bci);

struct TopTierRequest {
  // What profiling code gets as ContextProfile::events_left. 0 rules such code out.
  int32_t profiled_events;
  bool must_profile;        // The records that exist have seen too little, or are out of date.
  uint64_t least_evidence;  // See Plan.
};

// Like `compile`, for calls of a method that has a ContextProfile. If that profile misses much of
// what the top tier inlines, the result is profiling code. A failure says nothing of the standard
// tier.
Code* compile_for_top_tier(Thread& thread, Method& method, const TopTierRequest& request);

}  // namespace bromo::optimizer
