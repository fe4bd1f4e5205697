#pragma once

#include "inspect/hprof/dump_contents.h"

namespace bromo::inspect {

// Reads the file once. What is damaged or cut off is left out, and named in a caveat; nothing is
// given if the file has no object. `name` is for those messages.
std::optional<DumpContents> parse_dump(std::string_view file, std::string_view name,
                                       heapwalk::Caveats& caveats);

}  // namespace bromo::inspect
