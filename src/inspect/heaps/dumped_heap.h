#pragma once

#include "inspect/heaps/heap.h"

namespace bromo::inspect {

// Whether the target is an HPROF file, gzipped or not.
bool is_heap_dump(const std::string& target);

// Null if no object can be read. The bytes outlive the heap.
std::unique_ptr<Heap> read_heap_dump(std::string_view bytes, const std::string& name,
                                     heapwalk::Caveats& caveats);

// Fails with the cause.
std::unique_ptr<Heap> open_heap_dump(const std::string& path);

}  // namespace bromo::inspect
