// Tells the program's data from other constants. Folding puts a value into machine code, and the
// application cache must store no code that holds the program's data. A number is not such data if
// it comes from a class file or the library, or if it only picks a branch, as a boolean does: that
// tells no more than a profile.
#pragma once

#include "optimizer/view/transcript.h"

namespace bromo::optimizer {

// Whether a number read from `object` is the program's data. `field` is null for an element.
bool is_program_data(Transcript& transcript, Ref object, const Field* field);
// Marks `value`, which was read from `object`, as literal if it is a string or an array whose
// contents are not the program's data. `field` is null for an element.
void trace_literals(Transcript& transcript, Ref object, const Field* field, Ref value);

}  // namespace bromo::optimizer
