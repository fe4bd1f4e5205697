// Who may use a class or member (JVMS 5.4.4), and nests.
#pragma once

#include <string>

#include "layout/loader.h"
#include "threads/thread.h"

namespace bromo::linker {

inline bool in_same_package(const Class& one, const Class& other) {
  return one.package == other.package;
}

// It reaches no safepoint.
bool can_access_class(const Class& from, Class& target);
// The same, or else IllegalAccessError.
Throws<void> check_class_access(Thread& thread, const Class& from, Class& target);

// Why `from` may not use the public class `target`; empty if modules are not the reason.
std::string module_access_problem(const Class& from, const Class& target);

// The class itself if its claim to a host fails. Only a VirtualMachineError is thrown.
Throws<Class*> nest_host(Thread& thread, Class& type);
Throws<bool> are_nestmates(Thread& thread, Class& one, Class& other);
// The same as `nest_host`, without loading or a safepoint; null if that is not enough.
Class* try_nest_host(Class& type);
// Why the class's claim to a host failed; empty if it did not.
std::string nest_problem(Class& type);

// "A is in module m of loader 'app'", as messages about access and casts end.
std::string describe_location(const Class& type);
// The same, followed by ", parent loader 'platform'" for a loader that is not built in.
std::string describe_location_with_parent(const Class& type);
// "A and B are in unnamed module of loader 'app'", or the two descriptions joined by "; ".
std::string describe_locations(const Class& one, const Class& other);

}  // namespace bromo::linker
