// Nests (JVMS 5.4.4): the classes that may use each other's private members.
#pragma once

#include <string>

#include "layout/metadata/class.h"
#include "threads/thread.h"

namespace bromo::linker {

// Returns the nest host, which is the class itself if its claim to a host fails. Only a
// VirtualMachineError is thrown.
Throws<Class*> nest_host(Thread& thread, Class& type);
Throws<bool> are_nestmates(Thread& thread, Class& one, Class& other);
// Like `nest_host`, without loading or a safepoint. Returns null if the host cannot be found that
// way.
Class* try_nest_host(Class& type);
// Returns why the class's claim to a host failed, or "" if it did not.
std::string nest_problem(Class& type);

}  // namespace bromo::linker
