// Finds the records of a ContextProfile, for one compilation.
#pragma once

#include <tsl/robin_map.h>

#include "layout/code/code.h"
#include "layout/metadata/context_profile.h"

namespace bromo::optimizer {

class ContextIndex : Immovable {
 public:
  // In the standard tier there are no records.
  ContextIndex(Method& root, Tier tier);

  // Null if there is no such record. For profiling code one is added, if there is room.
  ContextCounts* counts(uint32_t key);
  ContextClasses* classes(uint32_t key);

  // Notes that a site whose frequency is `weight` has, or lacks, a record.
  void note_use(float weight, bool has_record) { (has_record ? known_ : unknown_) += weight; }
  // The share of the sites' executions that no profiling code has covered.
  float unknown_share() const { return unknown_ == 0 ? 0 : unknown_ / (known_ + unknown_); }

 private:
  Method& root_;
  bool adds_records_;
  tsl::robin_map<uint32_t, ContextCounts*> counts_;
  tsl::robin_map<uint32_t, ContextClasses*> classes_;
  float known_ = 0;
  float unknown_ = 0;
};

}  // namespace bromo::optimizer
