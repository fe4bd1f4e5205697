// Watches the training run's class initialisers, so that the snapshot keeps none that has read
// anything which an option or the machine can change.
//
// Such things reach Java code only through native methods, and through the static fields of classes
// that are initialised in each run. An initialiser that uses neither takes the same path each time.
#pragma once

#include <set>
#include <string>

#include "layout/metadata/class.h"
#include "threads/thread.h"

namespace bromo::cache {

// Call this on the first thread before any Java code runs, in a VM that only interprets.
void start_initializer_audit(Thread& thread);

// Returns a line for each read by the class's initialiser that could differ between runs.
std::string varying_reads_of(const Class& type);

// Returns a line for each property that a listed class has asked for, and that has a value in this
// run.
Throws<std::string> varying_properties(Thread& thread);

// The system properties that listed classes have asked for. A run that sets one of them does not
// use the snapshot.
const std::set<std::string>& properties_read_by_listed_classes();

}  // namespace bromo::cache
