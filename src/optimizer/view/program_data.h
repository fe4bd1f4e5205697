// Folding puts a value into machine code, and no code that holds the program's data may be stored.
// A number is not such data if it comes from a class file or the library, or only picks a branch,
// as a boolean does: that tells no more than a profile.
#pragma once

#include "optimizer/view/transcript.h"

namespace bromo::optimizer {

// In both, `field` is null for an element of an array.
bool is_program_data(Transcript& transcript, Ref object, const Field* field);
// Notices the strings and arrays whose contents are not.
void trace_literals(Transcript& transcript, Ref object, const Field* field, Ref value);

}  // namespace bromo::optimizer
