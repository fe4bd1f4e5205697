// Recognises a body that does the same to each of several neighbouring elements, as one that was
// unrolled in the source does. Its vectors then hold elements, not iterations, and need no
// shuffles.
#pragma once

#include "optimizer/passes/vectorizer/streams.h"

namespace bromo::optimizer {

// How many neighbours each iteration treats alike. If that is more than 1, a batch computes only
// what the loop does to each stream's lowest member, and the terms of `packed_term`.
uint32_t packed_elements(const LoopBody& body, const Streams& streams);

// The term of a packed loop's reduction that is about the lowest members.
Node* packed_term(const LoopBody& body, const Reduction& reduction);

}  // namespace bromo::optimizer
