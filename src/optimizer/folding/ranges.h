// The range of an integer operation's result.
#pragma once

#include "optimizer/ir/node.h"

namespace bromo::optimizer {

// `node` is kPure or kRepeatable, and `left` and `right` hold of its first two inputs.
Facts result_range(const Node& node, const Facts& left, const Facts& right);

}  // namespace bromo::optimizer
