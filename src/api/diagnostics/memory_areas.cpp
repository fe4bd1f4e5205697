#include "api/diagnostics/memory_areas.h"

#include <algorithm>
#include <cstdlib>

#include "base/os/residency.h"
#include "base/text.h"
#include "heap/space/regions.h"
#include "layout/metadata/address_space.h"
#include "threads/safepoint.h"

namespace bromo::diagnostics {

std::vector<MemoryArea> memory_areas(Thread& thread) {
  using enum MemoryArea::Use;
  std::vector<MemoryArea> areas{
      {kHeap, heap_start(), start_of(heap::regions.limit()) - heap_start()},
      {kClasses, address_space.class_space, kClassSpaceBytes},
      {kMetadata, address_space.metadata_space, kMetadataSpaceBytes},
      {kCode, address_space.code_space, kCodeSpaceBytes}};
  for_each_loose_reservation(
      [&](Address start, size_t bytes) { areas.push_back({kCollectorTables, start, bytes}); });
  const ThreadListScope list{thread};
  for (const Thread* each = first_thread(); each != nullptr; each = each->next) {
    const Address bottom = align_up(each->stack_bottom, os::page_bytes());
    areas.push_back({kStack, bottom, each->stack_top - bottom, each->os_id});
  }
  std::ranges::sort(areas, {}, &MemoryArea::start);
  return areas;
}

const char* name_of(MemoryArea::Use use) {
  constexpr const char* kNames[] = {"Java Heap", "Class", "Metaspace", "Code", "Thread", "GC"};
  return kNames[raw(use)];
}

size_t process_bytes(std::string_view key) {
  const std::string status = read_file("/proc/self/status").value_or("");
  const std::string label = format("\n{}:", key);
  const size_t at = status.find(label);
  return at == std::string::npos ? 0
                                 : std::strtoull(&status[at + label.size()], nullptr, 10) * kKiB;
}

}  // namespace bromo::diagnostics
