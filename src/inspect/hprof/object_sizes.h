// A dump does not say how large its objects were. But their ids are their addresses, so the right
// one of the JVMs' layouts is that under which most objects end where the next one starts.
#pragma once

#include "inspect/hprof/dump_contents.h"

namespace bromo::inspect {

struct ObjectLayout {
  size_t header_bytes;
  size_t array_header_bytes;
  size_t reference_bytes;
  size_t alignment;
};

ObjectLayout infer_layout(const DumpContents& dump);

// Without what no dump shows: padding against false sharing, a stored hash, HotSpot's hidden
// fields.
size_t size_in_vm(const DumpContents& dump, const ObjectLayout& layout, const DumpedObject& object);

}  // namespace bromo::inspect
