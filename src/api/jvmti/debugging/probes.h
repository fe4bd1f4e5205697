// Breakpoints and field watches.
//
// Both kinds of probe mark instructions in Method::probes. Only a method with a mark leaves
// compiled code.
#pragma once

#include "api/jvmti/core/environment.h"
#include "layout/metadata/method.h"
#include "threads/thread.h"

namespace bromo::jvmti {

// Reserves the shared marks at start-up, since later there may be no room for them.
void reserve_spare_marks();

// Posts the events of the newest frame's instruction. Resolving a field may throw.
void post_probes(Thread& thread, Method& method, Bci bci, const uint64_t* top_operand);

// Marks the accesses of watched fields in a class that has just been loaded.
void probe_new_class(Thread& thread, Class& type);

// --- Inside `reconfigure`

void remove_probes_of(Thread& self, const Environment& env);
// A redefinition clears the class's breakpoints, and its new methods may access watched fields.
void probe_redefined_class(Thread& self, Class& type);

}  // namespace bromo::jvmti
