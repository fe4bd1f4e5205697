#include "inspect/vm/region_map.h"

#include "heapwalk/objects/values.h"
#include "heapwalk/objects/vm_object_reader.h"

namespace bromo::inspect {
namespace {

const char* name_of(CollectorPhase phase) {
  switch (phase) {
    case CollectorPhase::kIdle: return "idle";
    case CollectorPhase::kMarking: return "marking";
    case CollectorPhase::kEvacuating: return "evacuating";
    case CollectorPhase::kCompacting: return "compacting";
  }
  return "unknown";
}

const char* name_of(RegionKind kind) {
  if (is_large(kind) || kind == RegionKind::kLargeTail) return "large";
  if (kind == RegionKind::kSurvivor) return "survivor";
  if (is_old(kind)) return "old";
  return kind == RegionKind::kEden ? "eden" : "moving";
}

size_t direct_buffer_bytes(heapwalk::HeapReader& heap) {
  size_t bytes = 0;
  heap.classes.for_each_loaded([&](const Class& type) {
    if (!heapwalk::extends(type, "java/nio/Bits")) return;
    heapwalk::VmObjectReader reader{heap};
    const Ref mirror = heap.mirror_of(&type);
    if (mirror.is_null()) return;
    const Address counter =
        reader.resolve(reader.static_field(mirror.address(), "RESERVED_MEMORY"));
    bytes = reader.primitive_field(counter, "value");
  });
  return bytes;
}

std::vector<MemoryUse> outside_heap(heapwalk::Snapshot& snapshot) {
  const auto committed = [](Space space) { return vm_descriptor().committed_bytes[raw(space)]; };
  size_t stack_bytes = 0;
  for (const heapwalk::ThreadView& thread : snapshot.threads) stack_bytes += thread.stack_bytes;
  return {{"classes", committed(Space::kClasses)},
          {"metadata", committed(Space::kMetadata)},
          {"code", committed(Space::kCode)},
          {"Java frames", stack_bytes},
          {"direct buffers", direct_buffer_bytes(snapshot.heap)}};
}

}  // namespace

RegionMap map_regions(heapwalk::Snapshot& snapshot, const heapwalk::ObjectSet& live,
                      size_t resident_bytes) {
  heapwalk::HeapReader& heap = snapshot.heap;
  std::vector<size_t> live_bytes(heap.limit() + 1);
  live.for_each([&](Ref object) {
    const Address end = object.address() + size_of(object);
    for (Address next = object.address(); next < end; next = start_of(region_of(next) + 1)) {
      live_bytes[region_of(next)] += std::min(end, start_of(region_of(next) + 1)) - next;
    }
  });

  RegionMap map{name_of(heap.phase()),  kRegionBytes,  vm_descriptor().heap.max_bytes, {},
                outside_heap(snapshot), resident_bytes};
  for (RegionIndex region = kFirstRegion; region < heap.limit(); ++region) {
    if (heap.kind(region) == RegionKind::kFree) continue;
    // A region that is being copied into has not been told yet how full it is.
    map.regions.push_back({start_of(region), name_of(heap.kind(region)),
                           std::max(heap.used_bytes(region), live_bytes[region]),
                           live_bytes[region]});
  }
  return map;
}

}  // namespace bromo::inspect
