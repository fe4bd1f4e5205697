// Library methods that become a few nodes instead of a call.
#pragma once

#include <optional>

#include "layout/metadata/class_flags.h"
#include "optimizer/builder/parser.h"

namespace bromo::optimizer {

bool has_intrinsic(Method& method);

// Emits the intrinsic and returns the call's result, which is null for a void method. Returns
// nothing if the real method has to run. The receiver is not null.
std::optional<Node*> emit_intrinsic(Parser& parser, Method& method, Arguments arguments);

// Emits a kInt that is not 0 if the class has the flag.
Node* load_class_flag(Emitter& ir, Node* type, ClassFlag flag);

}  // namespace bromo::optimizer
