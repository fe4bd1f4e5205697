#include "optimizer/builder/compilation.h"

#include <algorithm>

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
  const std::span<const runtime::ContextCall> calls = runtime::hot_calls_of(graph.arena, method);
  const auto keep_loaded = [&](const runtime::ContextCall& call) {
    return assumptions.embed_if_alive(*call.callee->holder) &&
           (call.receiver == nullptr || assumptions.embed_if_alive(*call.receiver));
  };
  if (std::ranges::all_of(calls, keep_loaded)) bucket->analysis->hot_calls = calls;
  return *bucket->analysis;
}

}  // namespace bromo::optimizer
