#include "optimizer/passes/objects/state_describer.h"

#include <algorithm>
#include <utility>

namespace bromo::optimizer {

using FieldValue = VirtualObjectState::FieldValue;

StateDescriber::StateDescriber(EscapeWalk& walk)
    : walk_{walk},
      first_mark_{walk.graph.new_mark() + 1},
      rewritten_{walk.graph.arena},
      found_{walk.graph.arena},
      objects_{walk.graph.arena},
      fields_{walk.graph.arena} {}

StateDescriber::Rewritten& StateDescriber::rewritten(FrameState& state) {
  if (state.mark < first_mark_) {
    state.mark = walk_.graph.new_mark();
    rewritten_.emplace_back();
  }
  return rewritten_[state.mark - first_mark_];
}

FrameState* StateDescriber::describe(FrameState* state, VirtualHeap& heap) {
  if (walk_.is_trial() || heap.objects().empty()) return state;
  heap_ = &heap;
  search_ = walk_.new_search();
  found_.clear();
  objects_.clear();
  fields_.clear();
  FrameState* scope = rewrite_scope(state);
  for (const VirtualObjectState& object : state->virtual_objects) describe_older(object);
  for (size_t i = 0; i < found_.size(); ++i) describe_found(*found_[i]);
  if (objects_.empty()) return scope;

  FrameState*& latest = rewritten(*state).as_innermost;
  if (latest == nullptr || latest->slots.data() != scope->slots.data() ||
      latest->caller != scope->caller || !has_descriptions(*latest)) {
    latest = walk_.graph.arena.make<FrameState>(*scope);
    latest->mark = 0;
    latest->virtual_objects = copy_descriptions();
  }
  return latest;
}

// Also notes a virtual object for describing.
Node* StateDescriber::value_for(Node* value) {
  TrackedObject* object = value == nullptr ? nullptr : walk_.object_of(value);
  if (object == nullptr) return value;
  if (Node* real = (*heap_)[*object].real) return real;
  if (std::exchange(object->last_search, search_) != search_) found_.push_back(object);
  return object->name;
}

FrameState* StateDescriber::rewrite_scope(FrameState* scope) {
  if (scope == nullptr) return nullptr;
  FrameState* caller = rewrite_scope(scope->caller);
  const auto serves = [&](const FrameState* candidate) {
    const auto is_rewritten = [&](const Use& from, const Use& to) { return value_for(from) == to; };
    return candidate != nullptr && candidate->caller == caller &&
           std::ranges::equal(scope->slots, candidate->slots, is_rewritten) &&
           std::ranges::equal(scope->locks, candidate->locks, is_rewritten);
  };
  if (serves(scope)) return scope;
  FrameState*& latest = rewritten(*scope).as_scope;
  if (!serves(latest)) {
    latest = walk_.graph.clone(*scope);
    latest->mark = 0;
    latest->caller = caller;
    for (Use& slot : latest->slots) slot = value_for(slot);
    for (Use& lock : latest->locks) lock = value_for(lock);
  }
  return latest;
}

// An object that an earlier round has removed may hold one of this round's.
void StateDescriber::describe_older(const VirtualObjectState& object) {
  objects_.push_back(object);
  for (const FieldValue& field : object.fields)
    fields_.push_back({field.offset, field.kind, value_for(field.value)});
}

void StateDescriber::describe_found(const TrackedObject& object) {
  const ObjectShape& shape = *object.shape;
  const std::span<Node* const> values = (*heap_)[object].slots;
  const size_t first = fields_.size();
  for (size_t i = 0; i < values.size(); ++i) {
    if (shape.is_box || !values[i]->is_constant(0))
      fields_.push_back(
          {shape.slots[i].offset(), shape.slots[i].access.kind, value_for(values[i])});
  }
  objects_.push_back({object.name, shape.length, shape.is_box, std::span{fields_}.subspan(first)});
}

bool StateDescriber::has_descriptions(const FrameState& state) const {
  auto next = fields_.begin();
  const auto is_next = [&](const FieldValue& field) {
    const FieldValue& wanted = *next++;
    return field.offset == wanted.offset && field.value.get() == wanted.value.get();
  };
  return std::ranges::equal(state.virtual_objects, objects_,
                            [&](const VirtualObjectState& have, const VirtualObjectState& wanted) {
                              return have.object == wanted.object &&
                                     have.fields.size() == wanted.fields.size() &&
                                     std::ranges::all_of(have.fields, is_next);
                            });
}

std::span<VirtualObjectState> StateDescriber::copy_descriptions() {
  Arena& arena = walk_.graph.arena;
  const std::span<VirtualObjectState> objects =
      arena.make_array<VirtualObjectState>(objects_.size());
  std::span<FieldValue> fields = arena.make_array<FieldValue>(fields_.size());
  std::ranges::copy(objects_, objects.begin());
  std::ranges::copy(fields_, fields.begin());
  for (VirtualObjectState& object : objects) {
    object.fields = fields.first(object.fields.size());
    fields = fields.subspan(object.fields.size());
  }
  return objects;
}

}  // namespace bromo::optimizer
