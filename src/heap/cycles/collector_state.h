// The one owner of the collector's state.
//
// The parts know nothing of this object: each is given what it needs of another. Only the tables of
// heap/space stand apart, since barriers and generated code read those tables by address.
#pragma once

#include "heap/cycles/old_cycle.h"
#include "heap/evacuation/evacuation.h"
#include "heap/marking/marking.h"
#include "heap/policy/promoted_owners.h"
#include "heap/policy/sizing.h"

namespace bromo::heap {

struct CollectorState : Immovable {
  Marking marking;
  Evacuation evacuation{marking};
  Sizing sizing;
  PromotedOwners promoted_owners;
  OldCycle old_cycle{marking, sizing, promoted_owners};
};

[[clang::no_destroy]] inline constinit CollectorState gc;

}  // namespace bromo::heap
