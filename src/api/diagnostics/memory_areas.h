// The ranges of addresses that the VM has taken, by what they are for.
#pragma once

#include <vector>

#include "threads/thread.h"

namespace bromo::diagnostics {

struct MemoryArea {
  enum class Use : uint8_t { kHeap, kClasses, kMetadata, kCode, kStack, kCollectorTables };

  Use use;
  Address start;
  size_t bytes;
  int thread_id;  // Of a stack.
};

// By address.
std::vector<MemoryArea> memory_areas(Thread& thread);
// Its category in the reports, such as "Java Heap".
const char* name_of(MemoryArea::Use use);

// A figure of /proc/self/status that is a size, such as "VmRSS". 0 if the kernel gives none.
size_t process_bytes(std::string_view key);

}  // namespace bromo::diagnostics
