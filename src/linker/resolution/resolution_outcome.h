// The first outcome of a resolution stands, be it a result or a LinkageError (JVMS 5.4.3).
//
// A site is a constant pool index, or for invokedynamic the link of the instruction.
#pragma once

#include <string>

#include "base/function_ref.h"
#include "layout/metadata/resolved.h"
#include "threads/thread.h"

namespace bromo::linker {

bool has_failed(const ClassVersion& from, uint32_t site);
// Returns the error that the site first failed with, or null.
Ref resolution_error(const ClassVersion& from, uint32_t site);

// Returns the throwable's class and message, as Throwable.toString joins them, without running Java
// code.
std::string describe_throwable(Ref throwable);

// Gives a pool entry's word the value, unless the entry has an outcome already. Returns the word.
uint32_t publish_word(ClassVersion& from, classfile::PoolIndex index, uint32_t value);

// Runs `attempt` unless the site has failed before. `attempt` publishes its result while holding
// `tables_mutex`, unless `has_failed`; `outcome` reads what was published, or 0.
Throws<uint32_t> resolve_once(Thread& thread, ClassVersion& from, uint32_t site,
                              FunctionRef<Throws<void>()> attempt, FunctionRef<uint32_t()> outcome);

// Like `resolve_once`, for a constant pool entry whose word `compute` makes.
Throws<uint32_t> resolve_word(Thread& thread, ClassVersion& from, classfile::PoolIndex index,
                              FunctionRef<Throws<uint32_t>()> compute);

}  // namespace bromo::linker
