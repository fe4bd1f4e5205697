// Resolving the entries of a constant pool (JVMS 5.4.3) into the words of
// layout/metadata/resolved.h.
#pragma once

#include <optional>

#include "classfile/opcodes.h"
#include "layout/metadata/resolved.h"
#include "threads/java_call.h"

namespace bromo::linker {

using classfile::Opcode;
using classfile::PoolIndex;

// Neither links nor initialises the class.
Throws<Class*> resolve_class(Thread& thread, ClassVersion& from, PoolIndex index);

// `resolve_field` and `resolve_call` make the checks of the instruction, and initialise the class
// of a static member. They set the instruction's permit, unless that class is still being
// initialised by this thread.
Throws<const ResolvedField*> resolve_field(Thread& thread, Method& caller, Opcode opcode,
                                           PoolIndex index);
// `instruction` points at any invoke in the caller's bytecode. Both invokevirtual and
// invokeinterface may get any Dispatch: a class's method may resolve to an interface's, and an
// interface's to Object's.
Throws<const ResolvedCall*> resolve_call(Thread& thread, Method& caller,
                                         const uint8_t* instruction);

// Returns the value of any loadable entry; a primitive dynamic constant is unboxed.
Throws<JavaValue> load_constant(Thread& thread, ClassVersion& from, PoolIndex index);

// --- For compilers. The thread is running. These never load, initialise, throw or reach a
// safepoint: they finish a resolution that needs none of that, and otherwise give nothing.

Class* try_resolve_class(ClassVersion& from, PoolIndex index);
// The holder of a static member may not be initialised yet.
const ResolvedField* try_resolve_field(Method& caller, Opcode opcode, PoolIndex index);
const ResolvedCall* try_resolve_call(Method& caller, const uint8_t* instruction);
// A reference comes in a new local handle.
std::optional<JavaValue> try_load_constant(Thread& thread, ClassVersion& from, PoolIndex index);

}  // namespace bromo::linker
