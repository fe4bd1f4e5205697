#include "optimizer/analysis/analysis_cache.h"

#include <algorithm>

#include "optimizer/view/archive.h"

namespace bromo::optimizer {

MethodAnalysis& AnalysisCache::of(Method& method) {
  Entry*& bucket = buckets_[address_of(&method) % kBuckets];
  for (const Entry* entry = bucket; entry != nullptr; entry = entry->next) {
    if (&entry->analysis->method == &method) return *entry->analysis;
  }
  assumptions_.embed(method);
  recall_profile(method);
  bucket = arena_.make<Entry>(bucket, arena_.make<MethodAnalysis>(arena_, method));
  const std::span<const runtime::ContextCall> calls = runtime::hot_calls_of(arena_, method);
  const auto keep_loaded = [&](const runtime::ContextCall& call) {
    return assumptions_.embed_if_alive(*call.callee->holder) &&
           (call.receiver == nullptr || assumptions_.embed_if_alive(*call.receiver));
  };
  if (std::ranges::all_of(calls, keep_loaded)) bucket->analysis->hot_calls = calls;
  return *bucket->analysis;
}

}  // namespace bromo::optimizer
