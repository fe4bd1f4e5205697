#pragma once

#include <cstdint>

#include "layout/objects/object.h"

namespace bromo::heapwalk {

// In the order in which they best explain why an object is alive.
enum class RootKind : uint8_t {
  kClass,   // One that is never unloaded.
  kThread,  // A thread's own object.
  kTable,
  kFrame,
  kMonitor,
  kHandle,  // The VM or native code holds it for a thread.
  kGuess,   // A word of a frame that is between safepoints, which looks like a reference.
};

// How long a root is likely to hold, longest first.
enum class Permanence : uint8_t { kOfProgram, kOfVm, kPassing, kDoubtful };

constexpr Permanence permanence_of(RootKind kind) {
  if (kind <= RootKind::kThread) return Permanence::kOfProgram;
  if (kind == RootKind::kTable) return Permanence::kOfVm;
  return kind == RootKind::kGuess ? Permanence::kDoubtful : Permanence::kPassing;
}

struct Root {
  Ref object;
  RootKind kind;
  uint32_t owner = 0;  // An index into the snapshot's threads, or its root tables.
  uint32_t depth = 0;  // Of a frame: an index into the thread's stack.
};

}  // namespace bromo::heapwalk
