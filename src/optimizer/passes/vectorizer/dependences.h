// The checks, before a loop, that its iterations may run in batches.
#pragma once

#include "optimizer/passes/vectorizer/streams.h"

namespace bromo::optimizer {

// Whether batches of so many iterations would always give other results, as in a prefix sum.
bool has_certain_dependence(const Streams& streams, int32_t iterations);

// Emits the kInt `trips`, or 0 if batches could give other results. The emitter is before the loop.
Node* emit_independent_trips(Emitter& emitter, const LoopBody& body, const Streams& streams,
                             int32_t iterations, Node* trips);

// Emits the address of the stream's lowest member, where the loop's phis have their first inputs.
Node* emit_first_address(Emitter& emitter, const Loop& loop, const Stream& stream);

}  // namespace bromo::optimizer
