#pragma once

#include "heapwalk/snapshot.h"
#include "inspect/analyses/object_details.h"

namespace bromo::inspect {

// Adds what only a VM knows of an object: its header, and where its elements lie.
void add_layout(const heapwalk::Snapshot& snapshot, ObjectDetails& details);

}  // namespace bromo::inspect
