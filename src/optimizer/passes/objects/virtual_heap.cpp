#include "optimizer/passes/objects/virtual_heap.h"

#include <algorithm>
#include <utility>

namespace bromo::optimizer {
namespace {

uint32_t number_of(const ObjectContents& contents) { return contents.object->number; }

}  // namespace

TrackedObject::LoopUse& TrackedObject::use_in(const Loop& loop) {
  const auto found = std::ranges::find(loops, &loop, &LoopUse::loop);
  return found != loops.end() ? *found : loops.emplace_back(LoopUse{&loop});
}

TrackedObject& TrackedObject::cluster_root() {
  return cluster == nullptr ? *this : *(cluster = &cluster->cluster_root());
}

void ObjectContents::set_slot(Arena& arena, size_t slot, Node* value) {
  if (slots[slot] == value) return;
  if (std::exchange(shares_slots, false)) {
    const std::span<Node*> shared = std::exchange(slots, arena.make_array<Node*>(slots.size()));
    std::ranges::copy(shared, slots.begin());
  }
  slots[slot] = value;
}

ObjectContents* VirtualHeap::find(const TrackedObject& object) {
  const auto found = std::ranges::lower_bound(objects_, object.number, {}, number_of);
  return found != objects_.end() && found->object == &object ? &*found : nullptr;
}

void VirtualHeap::add(const ObjectContents& contents) {
  objects_.insert(std::ranges::lower_bound(objects_, number_of(contents), {}, number_of), contents);
}

}  // namespace bromo::optimizer
