// The local variables of an activation, in any tier.
#pragma once

#include "heapwalk/snapshot.h"

namespace bromo::inspect {

struct Local {
  std::string name;  // "slot 3" where the class file does not say.
  std::string value;
  Ref object;  // If it refers to one.
};

// Those that the frame still holds, and whose kind is known: parameters, references, and whatever
// the class file lists.
std::vector<Local> read_locals(heapwalk::Snapshot& snapshot, const heapwalk::StackEntry& entry);

}  // namespace bromo::inspect
