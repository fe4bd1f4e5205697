// Nests (JVMS 5.4.4): the classes that may use each other's private members.
#pragma once

#include <string>

#include "layout/metadata/class.h"
#include "threads/thread.h"

namespace bromo::linker {

// The class itself if its claim to a host fails. Only a VirtualMachineError is thrown.
Throws<Class*> nest_host(Thread& thread, Class& type);
Throws<bool> are_nestmates(Thread& thread, Class& one, Class& other);
// The same as `nest_host`, without loading or a safepoint; null if that is not enough.
Class* try_nest_host(Class& type);
// Why the class's claim to a host failed; empty if it did not.
std::string nest_problem(Class& type);

}  // namespace bromo::linker
