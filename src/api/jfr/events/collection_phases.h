// The phases of a collection, and its references. They are noted as they happen, and written once
// the collection has ended and so has an id.
#pragma once

#include "api/jfr/store/event.h"
#include "heap/heap.h"

namespace bromo::jfr {

// Reads no object.
void emit_phases(const heap::Collection& collection, const ThreadIdentity& thread);

}  // namespace bromo::jfr
