#pragma once

#include "base/os/output_file.h"
#include "heapwalk/snapshot.h"

namespace bromo::heapwalk {

// Writes a heap dump of `objects`, whose identifiers are their addresses. A reference to any other
// object becomes null. Level 0 does not compress.
void write_hprof(Snapshot& snapshot, const ObjectSet& objects, OutputFile& file, int gzip_level);

}  // namespace bromo::heapwalk
