// Decoding a StackMapTable attribute (JVMS 4.7.4).
#pragma once

#include "classfile/analysis/slot_set.h"
#include "classfile/verify/type_machine.h"

namespace bromo::classfile {

struct DeclaredFrame {
  Bci bci;
  TypeFrame types;
};

// Returns the declared frames in order of bci; incomplete if the verdict has failed. `arguments` is
// what the table's first frame builds on, and `starts` holds the bcis of instructions.
std::span<const DeclaredFrame> read_stack_map(Arena& arena, TypeSystem& types,
                                              const MethodBody& method,
                                              std::span<const Type> arguments,
                                              const SlotSet& starts);

}  // namespace bromo::classfile
