#include "optimizer/analysis/context_index.h"

namespace bromo::optimizer {
namespace {

template <typename Record>
void add_all(tsl::robin_map<uint32_t, Record*>& index, const Link<Record>& list) {
  for (Record* record = list; record != nullptr; record = record->next) index[record->key] = record;
}

}  // namespace

ContextIndex::ContextIndex(Method& root, Tier tier)
    : root_{root}, adds_records_{tier == Tier::kProfiling} {
  if (tier == Tier::kStandard) return;
  const ContextProfile& profile = *context_profile_of(root);
  add_all(counts_, profile.counts);
  add_all(classes_, profile.classes);
}

ContextCounts* ContextIndex::counts(uint32_t key) {
  ContextCounts*& record = counts_[key];
  if (record == nullptr && adds_records_) record = add_context_counts(root_, key);
  return record;
}

ContextClasses* ContextIndex::classes(uint32_t key) {
  ContextClasses*& record = classes_[key];
  if (record == nullptr && adds_records_) record = add_context_classes(root_, key);
  return record;
}

}  // namespace bromo::optimizer
