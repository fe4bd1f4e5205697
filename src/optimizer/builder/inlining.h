// Which calls are inlined.
#pragma once

#include "optimizer/builder/parser.h"

namespace bromo::optimizer {

// Why the call at the parser's instruction should stay a call, or null. It is made `frequency`
// times for each entry of the graph.
const char* refuse_inlining(const Parser& caller, Method& target, Arguments arguments,
                            float frequency);

// For -Xlog:inlining.
void log_inlining(const Parser& caller, const Method& target, const char* refusal);

}  // namespace bromo::optimizer
