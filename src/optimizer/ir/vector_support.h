// Which vector nodes the backend can compile for this processor. Each instruction set defines
// these. TargetDescription::vector_bytes is the widest vector; all narrower ones exist too.
#pragma once

#include "optimizer/ir/ops.h"

namespace bromo::optimizer {

// `operand` is the type of the input that the result's type does not imply: the source of a
// conversion, a comparison or a reduction, and the count of a shift. A kReduce can be compiled if
// the operation that it repeats can.
bool has_vector_operation(Op op, Type result, Type operand);
inline bool has_vector_operation(Op op, Type type) { return has_vector_operation(op, type, type); }

// What the vectorizer counts for a node that has the operation, in simple instructions.
float vector_operation_cost(Op op, Type type);

// Whether kLoadVector and kStoreVector may have a mask. A kGather or a kScatter always may.
bool has_masked_access(Type vector);

}  // namespace bromo::optimizer
