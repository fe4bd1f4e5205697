// The two ways to verify a method whose code meets the static constraints. Both report to the type
// system's verdict.
#pragma once

#include "classfile/analysis/slot_set.h"
#include "classfile/verify/type_system.h"

namespace bromo::classfile {

// `starts` holds the bcis of the method's instructions.
void check_types(Arena& arena, TypeSystem& types, const MethodInfo& method, const SlotSet& starts);

void infer_types(Arena& arena, TypeSystem& types, const MethodInfo& method);

}  // namespace bromo::classfile
