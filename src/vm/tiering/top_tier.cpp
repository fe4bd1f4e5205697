#include "vm/tiering/top_tier.h"

#include <algorithm>

#include "base/options/options.h"
#include "base/os/os.h"
#include "layout/metadata/context_profile.h"
#include "optimizer/optimizer.h"

namespace bromo::vm {
namespace {

// An event is an entry of the profiling code, or an iteration of one of its loops.
constexpr int32_t kMostEvents = 1'000'000;
constexpr int32_t kEnoughEvents = 2'000;
// A profile should span the phases that a program goes through again and again, unless that slows
// the program too much.
constexpr int64_t kUsualProfilingNanos = 250 * os::kNanosPerMilli;
constexpr int64_t kLongestProfilingNanos = 2 * os::kNanosPerSecond;
constexpr uint16_t kMostProfilingSamples = 20;

// The executions of a site that rule out what its context has not seen. Each top-tier version that
// has been lost makes the next one more careful.
constexpr int32_t kLeastEvidence = 1'000;
constexpr uint32_t kEvidenceGrowthBits = 3;
constexpr uint8_t kMostProfilingVersions = 5;
constexpr uint8_t kMostAttempts = 16;

constinit int64_t compile_nanos = 0;

int32_t scaled(int32_t count) {
  return static_cast<int32_t>(std::max(count * options().threshold_scaling, 1.0));
}

int32_t events_per_version() {
  return scaled(options().stress_top_tier ? kEnoughEvents : kMostEvents);
}

bool has_enough_events(const ContextProfile& contexts) {
  return load_relaxed(contexts.events_left) <= events_per_version() - scaled(kEnoughEvents);
}

bool has_profiling_code(const Method& method) {
  const Code* code = load_acquire(method.optimized_code);
  return code != nullptr && code->tier == Tier::kProfiling;
}

// Code that has seen too little in a long time would see no more with another version.
bool may_profile(const Method& method, const ContextProfile& contexts) {
  const Code* code = load_acquire(method.optimized_code);
  const bool is_starved = code != nullptr && code->tier == Tier::kProfiling &&
                          !has_enough_events(contexts) &&
                          load_relaxed(code->time_samples) < kMostProfilingSamples;
  return !is_starved && contexts.profiling_versions < kMostProfilingVersions;
}

}  // namespace

bool may_enter_top_tier(const Method& method) {
  const ContextProfile* contexts = context_profile_of(method);
  return contexts == nullptr || load_relaxed(contexts->attempts) < kMostAttempts;
}

Code* compile_for_top_tier(Thread& thread, Method& method) {
  ContextProfile* contexts = ensure_context_profile(method);
  if (contexts == nullptr) return nullptr;
  const int64_t start = os::thread_cpu_nanos(thread.os_id);
  store_relaxed(contexts->attempts, static_cast<uint8_t>(contexts->attempts + 1));
  const optimizer::TopTierRequest request{
      .profiled_events = may_profile(method, *contexts) ? events_per_version() : 0,
      .must_profile = contexts->profiling_versions != 0 && !has_enough_events(*contexts) &&
                      !has_profiling_code(method),
      .least_evidence = static_cast<uint64_t>(scaled(kLeastEvidence))
                        << std::min(contexts->top_versions * kEvidenceGrowthBits, 32U)};
  Code* code = optimizer::compile_for_top_tier(thread, method, request);
  if (code != nullptr && code->tier == Tier::kProfiling) {
    ++contexts->profiling_versions;
    store_relaxed(contexts->profiling_since_nanos, os::monotonic_nanos());
  } else if (code != nullptr) {
    ++contexts->top_versions;
  }
  fetch_add(compile_nanos, os::thread_cpu_nanos(thread.os_id) - start);
  return code;
}

bool has_profiled_enough(const Code& code) {
  const ContextProfile& contexts = *context_profile_of(*code.method);
  const int64_t nanos = os::monotonic_nanos() - load_relaxed(contexts.profiling_since_nanos);
  return load_relaxed(code.time_samples) >= kMostProfilingSamples ||
         nanos >= (has_enough_events(contexts) ? kUsualProfilingNanos : kLongestProfilingNanos);
}

int64_t top_tier_compile_nanos() { return load_relaxed(compile_nanos); }

}  // namespace bromo::vm
