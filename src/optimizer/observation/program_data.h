// Folding puts a value into machine code, and no code that holds the program's data may be stored.
// A number is not such data if it comes from a class file or the library, or is so small that it
// tells no more than a profile does.
#pragma once

#include "optimizer/observation/transcript.h"

namespace bromo::optimizer {

// `field` is null for an element of an array.
void review_folded_number(Transcript& transcript, Ref object, const Field* field, int64_t number);
void review_folded_reference(Transcript& transcript, Ref object, const Field* field, Ref value);
void review_dynamic_constant(Transcript& transcript, int64_t number);

}  // namespace bromo::optimizer
