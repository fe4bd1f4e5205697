// Visiting every object outside a collection. Old regions record where their objects start; young
// objects are found by following references.
#include <vector>

#include "base/os/os.h"
#include "heap/heap.h"
#include "heap/roots/root_table.h"
#include "heap/space/regions.h"
#include "layout/shapes/object_slots.h"
#include "threads/safepoint.h"

namespace bromo::heap {
namespace {

void for_each_root(FunctionRef<void(Ref&)> visit) {
  for (Thread* thread = first_thread(); thread != nullptr; thread = thread->next) {
    thread->visit_roots(visit);
  }
  for (RootTable* table = RootTable::first(); table != nullptr; table = table->next()) {
    table->visit_all(visit);
  }
  if (hooks.visit_all_constants != nullptr) hooks.visit_all_constants(visit);
}

}  // namespace

void for_each_object(FunctionRef<void(Ref)> visit) {
  finish_concurrent_work(*Thread::current());
  const size_t bitmap_bytes =
      HeapBitmap::bytes_for(start_of(regions.used_limit() + 1) - heap_start());
  const Address bitmap = os::map_memory(bitmap_bytes);
  HeapBitmap seen_young{bitmap, heap_start()};
  std::vector<Ref> unvisited_young;

  const auto discover = [&](Ref object) {
    if (object.is_null() || !is_young(object) || seen_young.contains(object)) return;
    seen_young.add(object);
    unvisited_young.push_back(object);
  };
  const auto visit_and_follow = [&](Ref object) {
    visit(object);
    for_each_run(object, class_of(object), [&](std::span<Ref> slots) {
      for (const Ref slot : slots) discover(slot);
    });
  };

  for_each_root(discover);
  regions.for_each_used([&](RegionIndex region) {
    if (is_old(regions.kind(region))) for_each_object_in(region, visit_and_follow);
  });
  while (!unvisited_young.empty()) {
    const Ref object = unvisited_young.back();
    unvisited_young.pop_back();
    visit_and_follow(object);
  }
  os::unmap_memory(bitmap, bitmap_bytes);
}

}  // namespace bromo::heap
