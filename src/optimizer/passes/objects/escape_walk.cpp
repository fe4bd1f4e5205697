#include "optimizer/passes/objects/escape_walk.h"

#include <algorithm>
#include <utility>

#include "optimizer/passes/objects/memory_handlers.h"

namespace bromo::optimizer {
namespace {

// To allocate in several places pays only if they run at most this share as often as the one did.
constexpr float kMaxEscapingShare = 0.6F;
constexpr uint32_t kMaxMaterializations = 8;
// Allows for the rounding of frequencies.
constexpr float kSameShare = 1.02F;

const Block& place_of_allocation(const ResumePoint& resume, const Node& position) {
  return *(resume.end != nullptr ? resume.end : &position)->block;
}

bool is_usual(const TrackedObject& object, const Block& place) {
  return place.frequency > object.birthplace->frequency * kMaxEscapingShare;
}

// Whether no side effect has come since the object's birth.
bool is_newborn(const TrackedObject& object, const ResumePoint& latest, const Block& place) {
  return object.birth.source != nullptr && object.birth.stretch == latest.stretch &&
         object.birth.source->block->dominates(&place);
}

// Where it can, a usual allocation keeps its own state, so that stack traces and allocation
// profiles name the `new`. A rare one does not, as that would keep more values alive.
const ResumePoint& resume_point_for(const TrackedObject& object, const ResumePoint& latest,
                                    const Node& position) {
  const Block& place = place_of_allocation(latest, position);
  return is_usual(object, place) && is_newborn(object, latest, place) ? object.birth : latest;
}

// A program may allocate before it changes its data, so that an OutOfMemoryError leaves the data
// whole. That order is given up only for a real gain, or within the `new` expression.
bool is_delayed_for_nothing(const TrackedObject& object, const ResumePoint& latest,
                            const Block& place) {
  return is_usual(object, place) && !is_newborn(object, latest, place) &&
         !object.gains_from_delay && object.phase != TrackedObject::Phase::kInConstructor;
}

// After a side effect the memory is taken earlier, and only filled at the position. That has to
// give each iteration its own object, and a box cannot be chosen before its value is known.
bool can_allocate(const TrackedObject& object, const ResumePoint& latest, const Node& position) {
  const Loop* loop = position.block->loop;
  return latest.source != nullptr &&
         (loop == nullptr || loop->contains(&place_of_allocation(latest, position))) &&
         !(object.shape->is_box && latest.end != nullptr);
}

// Only an object that is often saved is worth the risk that a handler is skipped.
bool disturbs_handler(const TrackedObject& object, const VirtualHeap& heap, const Node& position) {
  const FrameState* state = resume_point_for(object, heap.resume, position).plain_state;
  return leaves_memory_handler(object.allocation->state, state) ||
         (is_usual(object, place_of_allocation(heap.resume, position)) &&
          (heap.handled_safepoints > object.birth.safepoints || has_memory_handler(state)));
}

// Visits the loops around the block that the object is older than.
template <typename Visit>
void for_each_younger_loop(const TrackedObject& object, const Block& block, Visit visit) {
  for (const Loop* loop = block.loop; loop != nullptr && !loop->contains(object.birthplace);
       loop = loop->parent) {
    visit(*loop);
  }
}

}  // namespace

EscapeWalk::EscapeWalk(Graph& graph)
    : graph{graph},
      placeholder_{graph.new_node(Op::kPhi, Type::kRef)},
      object_defined_by_{graph},
      object_named_{graph},
      value_of_{graph},
      replaced_{graph.arena},
      born_{graph.arena},
      reached_{graph.arena} {}

void EscapeWalk::start(Mode mode) {
  mode_ = mode;
  needs_another_trial_ = has_gained_ = false;
  for (const Node* node : replaced_) value_of_[node] = nullptr;
  replaced_.clear();
  born_.clear();
}

void EscapeWalk::finish() {
  if (is_trial()) {
    for (TrackedObject* object : born_) judge_life(*object);
    return;
  }
  BROMO_CHECK(!needs_another_trial_);
  for (Node* node : replaced_) {
    if (Node* value = std::exchange(value_of_[node], nullptr)) Graph::replace(node, value);
  }
}

// --- Objects

TrackedObject& EscapeWalk::new_object() {
  return *graph.arena.make<TrackedObject>(graph.arena, object_count_++);
}

TrackedObject& EscapeWalk::object_defined_by(const Node& allocation_or_phi) {
  TrackedObject*& object = object_defined_by_[&allocation_or_phi];
  if (object == nullptr) object = &new_object();
  return *object;
}

TrackedObject& EscapeWalk::object_merged_in(TrackedObject& holder, size_t slot,
                                            const Block& merge) {
  for (const TrackedObject::MergedSlot& known : holder.merged_slots) {
    if (known.merge == &merge && known.slot == slot) return *known.object;
  }
  holder.merged_slots.push_back({&merge, slot, &new_object()});
  return *holder.merged_slots.back().object;
}

void EscapeWalk::begin_life(TrackedObject& object, const Node& allocation, const ObjectShape& shape,
                            Block* block, const ResumePoint& birth) {
  if (object.name == nullptr || object.name->klass != shape.klass) {
    object.name = graph.new_virtual_object(*shape.klass);
    object_named_[object.name] = &object;
  }
  object.shape = &shape;
  object.allocation = &allocation;
  object.birthplace = block;
  object.birth = birth;
  object.phase = TrackedObject::Phase::kNoConstructor;
  object.gains_from_delay = object.spans_recursion = false;
  object.materializations = 0;
  object.materialized_frequency = 0;
  object.cluster = nullptr;
  object.cluster_size = 1;
  born_.push_back(&object);
}

void EscapeWalk::make_stay(TrackedObject& object) { object.stays = needs_another_trial_ = true; }

// Only a reference can lead a trial astray, as no decision depends on the value of a primitive.
void EscapeWalk::note_store(TrackedObject& object, size_t slot, const Block& block) {
  const bool is_reference = object.shape->slots[slot].access.kind == ValueKind::kReference;
  for_each_younger_loop(object, block, [&](const Loop& loop) {
    uint64_t& written = object.use_in(loop).written_slots;
    needs_another_trial_ |= is_reference && (written >> slot & 1) == 0;
    written |= uint64_t{1} << slot;
    object.gains_from_delay = true;
  });
}

// An object that is always needed still gains from being allocated later, past a safepoint: its
// stores then need no barriers. But the root of a tree has to lie before its children, since both
// the program and the collector go through a tree in that order.
void EscapeWalk::judge_life(TrackedObject& object) {
  const float usual = object.birthplace->frequency;
  const bool is_rarer = object.materialized_frequency <= usual * kMaxEscapingShare;
  if (object.materializations > (is_rarer ? kMaxMaterializations : 1) ||
      object.materialized_frequency > usual * kSameShare || (object.spans_recursion && !is_rarer)) {
    make_stay(object);
  }
  has_gained_ |= is_rarer && object.birthplace == object.allocation->block;
}

// --- Making objects real

void EscapeWalk::add_virtual_objects(TrackedObject& object, VirtualHeap& heap) {
  if (!heap[object].is_virtual() ||
      std::exchange(object.last_search, search_count_) == search_count_) {
    return;
  }
  for (Node* value : heap[object].slots) {
    if (TrackedObject* held = object_named_[value]) add_virtual_objects(*held, heap);
  }
  reached_.push_back(&object);
}

std::span<TrackedObject* const> EscapeWalk::virtual_objects_from(TrackedObject& object,
                                                                 VirtualHeap& heap) {
  reached_.clear();
  new_search();
  add_virtual_objects(object, heap);
  return reached_;
}

Node* EscapeWalk::real_value(Node* value, VirtualHeap& heap, Node* position) {
  TrackedObject* object = object_of(value);
  if (object == nullptr) return resolved(value);
  if (heap[*object].is_virtual()) materialize(*object, heap, position);
  return heap[*object].real;
}

void EscapeWalk::materialize(TrackedObject& root, VirtualHeap& heap, Node* position) {
  ++materialization_count_;
  const std::span<TrackedObject* const> objects = virtual_objects_from(root, heap);
  ++heap.safepoints;
  if (!is_trial()) return allocate(objects, heap, position);
  // A holder that comes to be allocated after what it holds needs no barrier for that store.
  has_gained_ |= !std::ranges::is_sorted(objects, {}, &TrackedObject::number);
  for (const TrackedObject* object : objects) {
    judge_materialization(heap[*object], heap, *position);
    heap[*object].real = placeholder_;
  }
}

void EscapeWalk::judge_materialization(const ObjectContents& contents, const VirtualHeap& heap,
                                       const Node& position) {
  TrackedObject& object = *contents.object;
  // The next iteration would find the object real, so it has to be real before the first.
  bool repeats = false;
  for_each_younger_loop(object, *position.block, [&](const Loop& loop) {
    object.use_in(loop).escapes = repeats = needs_another_trial_ = true;
  });
  if (repeats) return;

  const ResumePoint& latest = heap.resume;
  const Block& place = place_of_allocation(latest, position);
  if (is_delayed_for_nothing(object, latest, place)) {
    if (object.phase != TrackedObject::Phase::kConstructed || object.is_real_once_constructed)
      return make_stay(object);
    object.is_real_once_constructed = needs_another_trial_ = true;
    return;
  }
  // An elided lock has no place in the lock stack.
  if (!can_allocate(object, latest, position) || contents.lock_count != 0 ||
      disturbs_handler(object, heap, position)) {
    return make_stay(object);
  }
  ++object.materializations;
  object.materialized_frequency += place.frequency;
  has_gained_ |= latest.safepoints > object.birth.safepoints;
}

// Each object is filled before the next is allocated, so only the stores that close a cycle come
// after a safepoint.
void EscapeWalk::allocate(std::span<TrackedObject* const> objects, VirtualHeap& heap,
                          Node* position) {
  ArenaVector<std::pair<Node*, const TrackedObject*>> waiting{graph.arena};
  for (const TrackedObject* object : objects) {
    ObjectContents& contents = heap[*object];
    contents.real = graph.clone(*object->allocation);
    contents.real->state = resume_point_for(*object, heap.resume, *position).state;
    Graph::insert_before(heap.resume.end != nullptr ? heap.resume.end : position, contents.real);
    if (object->shape->is_box) {
      contents.real->inputs[1] = contents.slots[0];
      continue;
    }
    for (size_t i = 0; i < contents.slots.size(); ++i) {
      if (contents.slots[i]->is_constant(0)) continue;
      const ObjectSlot& slot = object->shape->slots[i];
      const TrackedObject* held = object_named_[contents.slots[i]];
      Node* value = held == nullptr ? contents.slots[i] : heap[*held].real;
      Node* store = graph.new_node(Op::kStore, Type::kVoid,
                                   {contents.real, graph.int_constant(slot.index), value});
      store->access = slot.access;
      store->origin = contents.real->origin;
      if (value == nullptr) {
        waiting.emplace_back(store, held);
      } else {
        Graph::insert_before(position, store);
      }
    }
  }
  for (const auto& [store, held] : waiting)
    Graph::insert_before(position, store)->inputs[2] = heap[*held].real;
  // The constructors' own fences came before these stores.
  if (!objects.back()->shape->is_box) Graph::insert_before(position, graph.new_publication_fence());
}

// --- Edits

void EscapeWalk::replace(Node* node, Node* value) {
  value_of_[node] = value;
  replaced_.push_back(node);
}

void EscapeWalk::remove(Node* node) {
  has_gained_ |= !node->is(Op::kStore);
  if (!is_trial()) Graph::remove(node);
}

void EscapeWalk::set_input(Node* node, size_t index, Node* value) {
  if (!is_trial()) node->inputs[index] = value;
}

Node* EscapeWalk::new_phi(const Block& block, Type type, const Facts& facts) {
  if (is_trial()) return placeholder_;
  Node* phi = graph.new_node(Op::kPhi, type);
  phi->inputs = graph.arena.make_array<Use>(block.predecessors.size());
  phi->facts = facts;
  return phi;
}

}  // namespace bromo::optimizer
