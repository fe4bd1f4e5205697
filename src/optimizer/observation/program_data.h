// Folding puts a value into machine code, and no code that holds the program's data may be stored.
// A number is not such data if it comes from a class file or the library, or is so plain that it
// tells no more than a profile does.
#pragma once

#include "optimizer/observation/transcript.h"

namespace bromo::optimizer {

bool is_plain_number(int64_t number);

// In both, `field` is null for an element of an array.
bool is_program_data(Transcript& transcript, Ref object, const Field* field, int64_t number);
// Notices the strings and arrays whose contents are not.
void trace_literals(Transcript& transcript, Ref object, const Field* field, Ref value);

}  // namespace bromo::optimizer
