// Who may use a class or member (JVMS 5.4.4), and how messages describe a class's module and
// loader.
#pragma once

#include <string>

#include "layout/metadata/loader.h"
#include "threads/thread.h"

namespace bromo::linker {

inline bool in_same_package(const Class& one, const Class& other) {
  return one.package == other.package;
}

// Reaches no safepoint.
bool can_access_class(const Class& from, Class& target);
// Like `can_access_class`, but throws IllegalAccessError.
Throws<void> check_class_access(Thread& thread, const Class& from, Class& target);

// Returns why `from` may not use the public class `target`; empty if modules are not the reason.
std::string module_access_problem(const Class& from, const Class& target);

// Returns text such as "A is in module m of loader 'app'", which ends the messages about access and
// casts.
std::string describe_location(const Class& type);
// Returns `describe_location`, followed by ", parent loader 'platform'" for a loader that is not
// built in.
std::string describe_location_with_parent(const Class& type);
// Returns "A and B are in unnamed module of loader 'app'", or the two descriptions joined by "; ".
std::string describe_locations(const Class& one, const Class& other);

}  // namespace bromo::linker
