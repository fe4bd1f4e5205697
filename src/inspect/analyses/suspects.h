// What looks like a leak: anything that holds a tenth of the memory.
#pragma once

#include "inspect/analyses/paths.h"
#include "inspect/analyses/retained.h"

namespace bromo::inspect {

struct Suspect {
  std::string kind;      // "retainer", "thread local" or "direct buffers".
  std::string summary;   // One line.
  std::string contents;  // A sentence, or nothing.
  size_t bytes;
  std::vector<PathStep> path;  // To the suspect, or to one of its kind.
};

struct Suspects {
  std::vector<Suspect> suspects;  // Largest first.
};

// How far `heap` has to be folded.
inline constexpr RetainedLimits kSuspectLimits{.min_percent = 0.05, .depth = 24};

Suspects find_suspects(const DominatorTree& tree, const RetainedNode& heap);

}  // namespace bromo::inspect
