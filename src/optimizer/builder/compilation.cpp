#include "optimizer/builder/compilation.h"

#include "optimizer/archive.h"

namespace bromo::optimizer {

MethodAnalysis& Compilation::analysis_of(Method& method) {
  CachedAnalysis*& bucket = analyses_[address_of(&method) % kBuckets];
  for (const CachedAnalysis* entry = bucket; entry != nullptr; entry = entry->next) {
    if (&entry->analysis->method == &method) return *entry->analysis;
  }
  assumptions.embed(method);
  recall_profile(method);
  bucket = graph.arena.make<CachedAnalysis>(bucket,
                                            graph.arena.make<MethodAnalysis>(graph.arena, method));
  return *bucket->analysis;
}

}  // namespace bromo::optimizer
