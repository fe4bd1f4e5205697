// Which slots of an interpreter or baseline frame the collector must visit.
#pragma once

#include "base/function_ref.h"
#include "classfile/analysis/slot_set.h"
#include "classfile/method_code.h"

namespace bromo::classfile {

// Slots are numbered from the locals on: stack slot n (0 is the bottom) is slot max_locals + n.
struct ReferenceMap {
  SlotSet references;  // Includes objects under construction. A slot may hold null.
  uint32_t stack_depth;
  // The map was chosen by the frame's return addresses, so it must not be cached by bci alone.
  bool depends_on_frame;
};

// Reads a slot as an int. The reader is only called in methods that have `jsr`, which pushes the
// bci of the instruction after it.
using SlotReader = FunctionRef<int32_t(uint32_t slot)>;

// Returns the map before the reachable instruction at `bci` executes: its operands are still on the
// stack.
ReferenceMap reference_map_at(Arena& arena, const MethodBody& method, Bci bci,
                              SlotReader read_slot);

}  // namespace bromo::classfile
