#include "optimizer/passes/objects/heap_merger.h"

#include <algorithm>

namespace bromo::optimizer {
namespace {

void forget_heirs(VirtualHeap& heap) {
  for (ObjectContents& contents : heap.objects()) contents.heir = nullptr;
}

// Making an object real undoes what has been decided about the objects that it leads to.
template <typename Attempt>
void repeat_until_nothing_escapes(const EscapeWalk& walk, Attempt attempt) {
  for (;;) {
    const uint32_t count = walk.materialization_count();
    attempt();
    if (walk.materialization_count() == count) return;
  }
}

}  // namespace

Node* end_of(const Block& block) {
  Node* last = block.terminator()->previous;
  const bool stays_last = last != nullptr && (last->is(Op::kLoopEntry) || last->is(Op::kPoll));
  return stays_last ? last : block.terminator();
}

HeapMerger::HeapMerger(EscapeWalk& walk, Block& block)
    : walk_{walk},
      block_{block},
      loop_{block.is_loop_header() ? block.loop : nullptr},
      new_phis_{walk.graph.arena},
      open_values_{walk.graph.arena} {}

void HeapMerger::merge(std::span<VirtualHeap* const> heaps, const ObjectLiveness::LiveValue* live,
                       VirtualHeap& merged) {
  heaps_ = heaps;
  merged_ = &merged;
  repeat_until_nothing_escapes(walk_, [&] {
    merged.clear();
    new_phis_.clear();
    open_values_.clear();
    for (VirtualHeap* heap : heaps_) forget_heirs(*heap);
    for (const auto* each = live; each != nullptr; each = each->next) {
      if (TrackedObject* object = walk_.object_of(each->value)) keep(*object);
    }
    for (Node* phi : block_.phis()) {
      if (phi->type == Type::kRef) merge_phi(phi);
    }
  });
  // If the states from here on know a locked object by another value, they take its lock for real.
  for (VirtualHeap* heap : heaps_) {
    for (const ObjectContents& contents : heap->objects()) {
      if (contents.lock_count != 0 && contents.heir == nullptr) walk_.make_stay(*contents.object);
    }
  }
  if (walk_.is_trial()) return;
  for (Node* phi : new_phis_) Graph::prepend(&block_, phi);
}

bool HeapMerger::are_all_same(Incoming values) const {
  for (size_t i = 1; i < heaps_.size(); ++i) {
    if (values(i) != values(0)) return false;
  }
  return true;
}

// --- An object that all predecessors have

bool HeapMerger::can_keep_virtual(TrackedObject& object) {
  if (loop_ != nullptr && object.use_in(*loop_).escapes) return false;
  return std::ranges::all_of(heaps_, [&](VirtualHeap* heap) {
    const ObjectContents& contents = (*heap)[object];
    return contents.is_virtual() && contents.heir == nullptr &&
           contents.lock_count == (*heaps_[0])[object].lock_count;
  });
}

void HeapMerger::keep(TrackedObject& object) {
  if (merged_->find(object) != nullptr) return;
  const auto itself = [&](size_t /*predecessor*/) { return object.name; };
  if (can_keep_virtual(object)) return inherit(object, itself);
  const auto reals = [&](size_t predecessor) { return real_value(itself, predecessor); };
  Node* real =
      are_all_same(reals) ? reals(0) : merge_real_values(itself, Type::kRef, object.name->facts);
  merged_->add({.object = &object, .slots = {}, .real = real});
}

// --- Values that differ

void HeapMerger::merge_phi(Node* phi) {
  const auto values = [&](size_t predecessor) { return walk_.resolved(phi->input(predecessor)); };
  const size_t open = open_values_.size();
  if (loop_ != nullptr) open_values_.push_back({phi, nullptr, 0, phi});
  Node* name = nullptr;
  if (TrackedObject* first = walk_.object_of(values(0))) {
    if (loop_ == nullptr && are_all_same(values)) {
      keep(*first);
      name = first->name;
    } else {
      name = merge_objects(values, [&]() -> auto& { return walk_.object_defined_by(*phi); });
    }
  }
  walk_.replace(phi, name);
  if (name == nullptr) {
    for (size_t i = 0; i < heaps_.size(); ++i) walk_.set_input(phi, i, real_value(values, i));
  } else if (loop_ != nullptr) {
    open_values_[open].merged = name;
  }
}

Node* HeapMerger::merge_slot(TrackedObject& holder, size_t slot, Incoming values) {
  const bool is_open = loop_ != nullptr && (holder.birthplace == &block_ ||
                                            (holder.use_in(*loop_).written_slots >> slot & 1) != 0);
  if (!is_open && are_all_same(values)) {
    if (TrackedObject* held = walk_.object_of(values(0))) keep(*held);
    return values(0);
  }
  const size_t open = open_values_.size();
  if (is_open) open_values_.push_back({nullptr, &holder, slot, nullptr});
  Node* merged = merge_objects(
      values, [&]() -> auto& { return walk_.object_merged_in(holder, slot, block_); });
  if (merged == nullptr) {
    const ValueKind kind = holder.shape->slots[slot].access.kind;
    merged = merge_real_values(values, type_of(kind), Facts::of(kind));
  }
  if (is_open) open_values_[open].merged = merged;
  return merged;
}

// Returns the name of the objects' heir, or null if they have to meet as real values.
Node* HeapMerger::merge_objects(Incoming values, FunctionRef<TrackedObject&()> heir_of_slot) {
  TrackedObject* first = walk_.object_of(values(0));
  if (first == nullptr) return nullptr;
  const TrackedObject* known_heir = (*heaps_[0])[*first].heir;
  for (size_t i = 0; i < heaps_.size(); ++i) {
    const TrackedObject* object = walk_.object_of(values(i));
    if (object == nullptr || *object->shape != *first->shape) return nullptr;
    const ObjectContents& contents = (*heaps_[i])[*object];
    if (!contents.is_virtual() || contents.lock_count != 0 || contents.heir != known_heir)
      return nullptr;
  }
  // Two values that enter a loop as one object may part in it.
  if (known_heir != nullptr) return loop_ == nullptr ? known_heir->name : nullptr;

  TrackedObject& heir = heir_of_slot();
  if (heir.stays) return nullptr;
  walk_.begin_life(heir, *first->allocation, *first->shape, &block_,
                   {.safepoints = merged_->safepoints});
  heir.cluster = &first->cluster_root();
  inherit(heir, values);
  return heir.name;
}

void HeapMerger::inherit(TrackedObject& heir, Incoming objects) {
  const auto contents_in = [&](size_t predecessor) -> ObjectContents& {
    return (*heaps_[predecessor])[*walk_.object_of(objects(predecessor))];
  };
  for (size_t i = 0; i < heaps_.size(); ++i) contents_in(i).heir = &heir;
  const ObjectContents& first = contents_in(0);
  merged_->add({.object = &heir,
                .slots = first.slots,
                .shares_slots = true,
                .lock_count = first.lock_count});
  for (size_t slot = 0; slot < first.slots.size(); ++slot) {
    Node* value = merge_slot(heir, slot, [&](size_t predecessor) {
      return (predecessor == 0 ? first : contents_in(predecessor)).slots[slot];
    });
    if (value != first.slots[slot]) (*merged_)[heir].set_slot(walk_.graph.arena, slot, value);
  }
}

Node* HeapMerger::real_value(Incoming values, size_t predecessor) {
  return walk_.real_value(values(predecessor), *heaps_[predecessor],
                          end_of(*block_.predecessors[predecessor]));
}

Node* HeapMerger::merge_real_values(Incoming values, Type type, const Facts& facts) {
  Node* phi = new_phis_.emplace_back(walk_.new_phi(block_, type, facts));
  for (size_t i = 0; i < heaps_.size(); ++i) walk_.set_input(phi, i, real_value(values, i));
  return phi;
}

// --- The latch

void HeapMerger::close_loop(VirtualHeap& at_latch) {
  repeat_until_nothing_escapes(walk_, [&] {
    forget_heirs(at_latch);
    for (const OpenValue& open : open_values_) close(open, at_latch);
  });
}

// Null if the slot's holder has not come round, which only happens in a trial that has failed.
Node* HeapMerger::value_at_latch(const OpenValue& open, VirtualHeap& at_latch) {
  if (open.phi != nullptr) return open.phi->input(1);
  const TrackedObject* holder =
      open.holder->birthplace == &block_ ? open.holder->next_iteration : open.holder;
  const ObjectContents* contents = holder == nullptr ? nullptr : at_latch.find(*holder);
  return contents != nullptr && contents->is_virtual() ? contents->slots[open.slot] : nullptr;
}

void HeapMerger::close(const OpenValue& open, VirtualHeap& at_latch) {
  Node* value = value_at_latch(open, at_latch);
  BROMO_CHECK(value != nullptr || walk_.is_trial());
  TrackedObject* heir = walk_.object_of(open.merged);
  if (heir != nullptr) heir->next_iteration = nullptr;
  if (value == nullptr) return;
  if (heir == nullptr)
    return walk_.set_input(open.merged, 1,
                           walk_.real_value(value, at_latch, end_of(*loop_->latch())));

  TrackedObject* next = walk_.object_of(value);
  if (next == nullptr || !loop_->contains(next->birthplace) || *next->shape != *heir->shape)
    return walk_.make_stay(*heir);
  ObjectContents& contents = at_latch[*next];
  if (!contents.is_virtual() || contents.lock_count != 0 || contents.heir != nullptr)
    return walk_.make_stay(*heir);
  contents.heir = heir;
  heir->next_iteration = next;
}

}  // namespace bromo::optimizer
