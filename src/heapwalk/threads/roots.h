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

// Otherwise the root goes away when some method returns.
constexpr bool is_lasting(RootKind kind) { return kind <= RootKind::kTable; }

struct Root {
  Ref object;
  RootKind kind;
  uint32_t owner = 0;  // An index into the snapshot's threads, or its root tables.
  uint32_t depth = 0;  // Of a frame: an index into the thread's stack.
};

}  // namespace bromo::heapwalk
