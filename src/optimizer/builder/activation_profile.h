// What the profiles say of one activation's sites: its record in the context profile where that has
// seen enough, and else the method's own profile. In profiling code, the functions that do not say
// `const` also emit what fills the records.
#pragma once

#include "optimizer/builder/compilation.h"

namespace bromo::optimizer {

class ActivationProfile : Immovable {
 public:
  // One conditional branch. Way 1 is taken, and way 0 falls through.
  struct Branch {
    float probability;  // Of being taken.
    // A way that may be compiled as a deoptimization.
    std::optional<bool> unreached_way;
    ContextCounts* record;
  };

  // `caller` is at the call at `call_bci`, or is null for the method being compiled.
  ActivationProfile(Compilation& compilation, MethodAnalysis& analysis,
                    const ActivationProfile* caller, Bci call_bci);

  Branch branch(Bci bci) const;
  // The record whose way 0 counts how often the switch at `bci` goes to `target`, or null.
  ContextCounts* switch_arm(Bci bci, Bci target) const;
  // Whether a site has run often enough in its context to go by that, and not by its method.
  static bool trusts(uint64_t executions) { return executions >= kLeastTrustedExecutions; }
  // Counts that control has gone that way. `record` may be null.
  void count(ContextCounts* record, uint32_t way);

  // The classes of `object` at `bci`, which may be unloaded at the next safepoint.
  SeenClasses classes(Bci bci, Node* object);

  // Before the loop at `header`. Returns how often the header runs for each entry, if that is
  // known.
  std::optional<float> enter_loop(Bci header);
  // On the back edge. `state` re-executes the header.
  void repeat_loop(Bci header, FunctionRef<FrameState*()> state);
  // Counts down ContextProfile::events_left.
  void count_event(FunctionRef<FrameState*()> state);

 private:
  static constexpr uint64_t kLeastTrustedExecutions = 10;

  enum class Subject : uint8_t { kCallee, kBranch, kSwitchArm, kLoop, kClasses };

  uint32_t key_of(Subject subject, Bci bci, uint32_t detail = 0) const;
  bool is_profiling() const { return compilation_.plan.tier == Tier::kProfiling; }
  // The evidence that lets the code deoptimize for what a record has never seen.
  uint64_t least_evidence() const;
  ContextCounts* counts(Subject subject, Bci bci, uint32_t detail = 0) const;
  // `importance` is what the site counts for, among the sites that run as often.
  void note_use(const void* record, float importance) const;
  Node* add_to_counter(const void* counter, int32_t amount);

  Compilation& compilation_;
  const SiteProfiles& shared_;
  uint32_t context_;
};

}  // namespace bromo::optimizer
