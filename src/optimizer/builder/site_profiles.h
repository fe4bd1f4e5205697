// Reads a method's profile and history, and decides which guesses they support.
#pragma once

#include <optional>

#include "base/arena.h"
#include "classfile/bytecode_stream.h"
#include "layout/metadata/profile.h"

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
  // The class to guess, or null.
  Class* only() const { return is_complete && size == 1 ? storage[0].type : nullptr; }

  Row storage[TypeProfile::kRows] = {};
  uint32_t size = 0;
  bool is_complete = false;  // Any other class may deoptimize.
  bool saw_null = true;
};

class SiteProfiles {
 public:
  SiteProfiles(Arena& arena, const Method& method);

  // As the history was when this object was made.
  bool has_deoptimized(Bci bci, DeoptReason deopt_reason) const;

  // Of the conditional branch at `bci`.
  EdgeCount branch_count(Bci bci, bool is_taken) const;
  // Of a switch: the default's, then each case's. Empty if there is no profile.
  std::span<const uint32_t> switch_counts(classfile::Instruction instruction) const;
  // How often a conditional branch or a switch has run. Nothing for other instructions.
  std::optional<uint64_t> executions(classfile::Instruction instruction) const;
  // Whether an edge from `bci` may be compiled as a deoptimization.
  bool is_unreached(Bci bci, EdgeCount edge) const;

  // The classes may be unloaded at the next safepoint.
  SeenClasses classes(Bci bci) const;

  // Whether a handler is worth compiling for exceptions from `bci`.
  bool expects_exception(const classfile::ExceptionHandler& handler, Bci bci) const;

 private:
  const Profile* profile_;
  // Both are sorted by bci. The method's own history is a list.
  ArenaVector<SiteHistory> history_;
  ArenaVector<Bci> throwing_sites_;
};

}  // namespace bromo::optimizer
