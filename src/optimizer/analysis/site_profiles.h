// Reads a method's profile and history, and decides which speculations they support.
#pragma once

#include <optional>

#include "base/arena.h"
#include "classfile/bytecode_stream.h"
#include "layout/metadata/context_profile.h"

namespace bromo::optimizer {

// How often control took one way out of a branch or switch, of how many times in all.
struct EdgeCount {
  float probability() const {
    return (static_cast<float>(count) + 0.5F) / (static_cast<float>(total) + 1);
  }

  uint64_t count = 0;
  uint64_t total = 0;
};

// The classes seen at an instruction, most frequent first.
struct SeenClasses {
  struct Row {
    Class* type;
    float share;
  };

  std::span<const Row> rows() const { return {storage, size}; }
  // The class to speculate on, or null.
  Class* only() const { return is_complete && size == 1 ? storage[0].type : nullptr; }
  // Adds, as rare ones, the classes that only the complete `all` has, if there is room for them.
  void complete_with(const SeenClasses& all);

  Row storage[ContextClasses::kRows] = {};
  uint32_t size = 0;
  uint64_t executions = 0;
  bool is_complete = false;  // No other class was seen, so the code may deoptimize for one.
  bool saw_null = true;
  bool is_of_context = false;  // From the ContextProfile, not from the method's own profile.
};

class SiteProfiles {
 public:
  SiteProfiles(Arena& arena, const Method& method);

  // Goes by the history as it was when this object was made.
  bool has_deoptimized(Bci bci, DeoptReason reason) const;

  // How often the conditional branch at `bci` was taken, or was not.
  EdgeCount branch_count(Bci bci, bool is_taken) const;
  // A switch's counts: the default's, then each case's. Empty if there is no profile.
  std::span<const uint32_t> switch_counts(classfile::Instruction instruction) const;
  // How often a conditional branch or a switch has run. Nothing for other instructions.
  std::optional<uint64_t> executions(classfile::Instruction instruction) const;
  // Whether an edge from `bci` may be compiled as a deoptimization.
  bool is_unreached(Bci bci, EdgeCount edge) const;

  // The classes seen at `bci`, which may be unloaded at the next safepoint.
  SeenClasses classes(Bci bci) const;
  // Likewise by the rows of some record for `bci`, which is complete after `least_evidence`.
  SeenClasses classes(Bci bci, std::span<const TypeProfile::Row> rows, uint64_t others,
                      uint64_t least_evidence) const;

  // Whether a handler is worth compiling for exceptions from `bci`.
  bool expects_exception(const classfile::ExceptionHandler& handler, Bci bci) const;

 private:
  const Profile* profile_;
  // Copies of the method's history, which is a list. Both are sorted by bci.
  ArenaVector<SiteHistory> history_;
  ArenaVector<Bci> throwing_sites_;
};

}  // namespace bromo::optimizer
