// The calls that java.lang.invoke links: invokedynamic, and the polymorphic methods of MethodHandle
// and VarHandle. Each becomes a static call of an invoker, with an appendix.
#pragma once

#include <string_view>

#include "layout/metadata/resolved.h"
#include "threads/thread.h"

namespace bromo::linker {

// Sets the counts of argument and result slots.
void set_call_shape(ResolvedCall& call, std::string_view descriptor, bool has_receiver);

// Sets the call's invoker and appendix.
Throws<void> link_polymorphic_call(Thread& thread, ClassVersion& from, const Method& declared,
                                   std::string_view descriptor, ResolvedCall& call);

Throws<const ResolvedCall*> link_call_site(Thread& thread, ClassVersion& from,
                                           const uint8_t* instruction);
// Returns null until the call site is linked.
const ResolvedCall* find_call_site(const ClassVersion& from, const uint8_t* instruction);

}  // namespace bromo::linker
