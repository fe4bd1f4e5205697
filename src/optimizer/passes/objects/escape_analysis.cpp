// Classifies each use of an allocation, and finds where to materialize the objects that rarely
// escape.
#include "optimizer/passes/objects/escape_analysis.h"

#include <algorithm>

namespace bromo::optimizer {
namespace {

constexpr int64_t kMaxArrayLength = 32;
constexpr size_t kMaxMaterializations = 3;
// Moving an allocation pays only if it then runs at most this share as often.
constexpr float kMaxEscapingShare = 0.6F;

int32_t offset_of(const Node& access) {
  return access.access.offset + static_cast<int32_t>(access.input(1)->bits << access.access.scale);
}

// Whether an allocation can go before the node, with the node's state.
bool can_allocate_before(const Node& node) {
  return node.state != nullptr && node.state->resume == Resume::kReexecute && !node.is(Op::kCall) &&
         !node.is(Op::kCallRuntime) && !node.is(Op::kMonitorEnter);
}

Node* first_allocation_point(const Block* block) {
  for (Node* node : block->nodes()) {
    if (can_allocate_before(*node)) return node;
  }
  return nullptr;
}

// Whether the access is to one known field. Behind a check that always fails, an access may be to
// the wrong kind of object.
bool addresses_one_field(const Node& node, const EscapeSet& escape_set) {
  const Access& access = node.access;
  const Node* index = node.input(1);
  if (!index->is_constant() || is_weak(access.barrier)) return false;
  if (const Field* field = field_of(access.location)) {
    return !field->is_static() && escape_set.klass->is_subtype_of(*field->holder) &&
           index->bits == 0 && access.kind == field->kind &&
           access.offset == static_cast<int32_t>(field->offset) &&
           !(escape_set.is_box && node.is(Op::kStore));
  }
  const ValueKind element = escape_set.klass->element_kind;
  return escape_set.klass->is_array() && access.location == elements_location(element) &&
         access.offset == kArrayElementsOffset && access.scale == size_log2(element) &&
         access.scale == size_log2(access.kind) && index->bits >= 0 &&
         index->bits < escape_set.length;
}

class EscapeAnalysis {
 public:
  explicit EscapeAnalysis(Graph& graph)
      : graph_{graph},
        arena_{graph.arena},
        objects_{arena_},
        object_of_{graph},
        visit_of_{graph},
        work_{arena_} {}

  ArenaVector<RemovableObject*> run() {
    find_objects();
    if (objects_.empty()) return objects_;
    for (const RemovableObject* object : objects_) {
      if (object->node->is(Op::kPhi)) join_inputs(*object);
    }
    for (Block* block : graph_.blocks()) classify_uses(block);
    for (const RemovableObject* object : objects_) {
      if (escapes_too_often(*object)) object->escape_set->must_stay = true;
    }
    drop_those_that_stay();

    if (!objects_.empty()) find_all_uses();
    for (RemovableObject* object : objects_) {
      const bool is_removable = object->node->is(Op::kPhi) ? takes_over_inputs(*object->node)
                                                           : place_allocations(*object);
      if (!is_removable) object->escape_set->must_stay = true;
    }
    drop_those_that_stay();
    return objects_;
  }

 private:
  void drop_those_that_stay() {
    std::erase_if(objects_, [&](const RemovableObject* object) {
      if (object->escape_set->must_stay) object_of_[object->node] = nullptr;
      return object->escape_set->must_stay;
    });
  }

  void find_objects() {
    for (const Block* block : graph_.blocks()) {
      for (Node* node : block->nodes()) {
        EscapeSet* escape_set = set_for(*node);
        if (escape_set == nullptr) continue;
        objects_.push_back(arena_.make<RemovableObject>(arena_, node));
        objects_.back()->escape_set = escape_set;
        object_of_[node] = objects_.back();
      }
    }
  }

  EscapeSet* set_for(const Node& node) {
    if (node.is(Op::kPhi)) {
      const RemovableObject* first = object_of_[node.input(0)];
      return first == nullptr ? nullptr : first->escape_set;
    }
    if (!node.is_allocation() && !node.is(Op::kBox)) return nullptr;
    const bool is_array = node.is(Op::kNewArray);
    if (is_array && (!node.input(1)->is_constant() || node.input(1)->bits < 0 ||
                     node.input(1)->bits > kMaxArrayLength)) {
      return nullptr;
    }
    auto* escape_set = arena_.make<EscapeSet>(arena_);
    escape_set->klass = node.input(0)->klass;
    escape_set->length = is_array ? static_cast<int32_t>(node.input(1)->bits) : 0;
    escape_set->is_box = node.is(Op::kBox);
    if (escape_set->is_box) {
      escape_set->fields.push_back(
          {Access::of_field(*node.box.field), ArenaVector<Block*>{arena_}});
    }
    return escape_set;
  }

  void join_inputs(const RemovableObject& phi) {
    EscapeSet* escape_set = phi.escape_set;
    escape_set->has_phis = true;
    for (const Use& input : phi.node->inputs) {
      EscapeSet* other = object_of_[input] == nullptr ? nullptr : object_of_[input]->escape_set;
      if (other == escape_set) continue;
      escape_set->must_stay |=
          other == nullptr || other->must_stay || other->klass != escape_set->klass ||
          other->length != escape_set->length || other->is_box != escape_set->is_box;
      for (RemovableObject* object : objects_) {
        if (object->escape_set == other) object->escape_set = escape_set;
      }
    }
  }

  void classify_uses(Block* block) {
    bool can_allocate = false;
    for (Node* node : block->nodes()) {
      can_allocate |= can_allocate_before(*node);
      for (size_t i = 0; i < node->inputs.size(); ++i) {
        RemovableObject* object = object_of_[node->input(i)];
        if (object == nullptr || object->escape_set->must_stay) continue;
        if (node->is(Op::kPhi)) {
          if (object_of_[node] == nullptr) object->escapes_in.push_back(block->predecessors[i]);
        } else if (!note_harmless_use(*node, i, *object->escape_set)) {
          const bool is_made_here = can_allocate || block == object->node->block;
          object->escapes_in.push_back(is_made_here ? block : block->dominator);
        }
      }
    }
  }

  bool note_harmless_use(const Node& user, size_t position, EscapeSet& escape_set) {
    if (user.has(kTests)) {
      if (position > 1) return false;
      if (is_class_test(user.condition)) return user.input(1)->is(Op::kClass);
      // Two boxes may be the same object from the cache.
      return !escape_set.is_box || user.input(1 - position)->is_null();
    }
    switch (user.op) {
      case Op::kLoad:
        if (user.is_array_length()) return escape_set.klass->is_array();
        [[fallthrough]];
      case Op::kStore: return position == 0 && note_access(user, escape_set);
      case Op::kMonitorEnter:
      case Op::kMonitorExit: escape_set.is_locked = true; return !escape_set.is_box;
      case Op::kLoadClass:
      case Op::kKeepAlive: return true;
      default: return false;
    }
  }

  bool note_access(const Node& node, EscapeSet& escape_set) {
    if (!addresses_one_field(node, escape_set)) return false;
    const size_t index = escape_set.field_index(node);
    if (index == escape_set.fields.size()) {
      Access access = Access::at(node.access.location, offset_of(node), node.access.kind);
      access.barrier = Access::barrier_for(access.kind);
      if (escape_set.klass->is_array()) access.kind = escape_set.klass->element_kind;
      escape_set.fields.push_back({access, ArenaVector<Block*>{arena_}});
    }
    if (node.is(Op::kStore)) escape_set.fields[index].written_in.push_back(node.block);
    return true;
  }

  static bool escapes_too_often(const RemovableObject& object) {
    const EscapeSet& escape_set = *object.escape_set;
    if (escape_set.has_phis) return escape_set.is_locked || !object.escapes_in.empty();
    return std::ranges::any_of(object.escapes_in, [&](const Block* block) {
      return escape_set.is_locked ||
             block->frequency >= object.node->block->frequency * kMaxEscapingShare;
    });
  }

  void find_all_uses() {
    const auto note = [&](const Node* value, Block* block) {
      RemovableObject* object = object_of_[value];
      if (object != nullptr && (object->used_in.empty() || object->used_in.back() != block)) {
        object->used_in.push_back(block);
        keep_until(*object, block);
      }
    };
    for (RemovableObject* object : objects_) object->last_order = object->node->block->order;
    for (Block* block : graph_.blocks()) {
      for (const Node* node : block->nodes()) {
        for (size_t i = 0; i < node->inputs.size(); ++i) {
          note(node->input(i), node->is(Op::kPhi) ? block->predecessors[i] : block);
        }
        if (node->state != nullptr)
          node->state->for_each_value([&](const Use& value) { note(value, block); });
        for (const FrameState* scope = node->state; scope != nullptr; scope = scope->caller) {
          for (const Node* lock : scope->locks) {
            if (lock != nullptr && object_of_[lock] != nullptr)
              keep_until(*object_of_[lock], block);
          }
        }
      }
    }
  }

  // Extends the object's live range to the use. A loop that uses an older object needs it all the
  // way round.
  static void keep_until(RemovableObject& object, const Block* use) {
    for (const Loop* loop = use->loop; loop != nullptr && !loop->contains(object.node);
         loop = loop->parent) {
      use = loop->blocks.back();
    }
    object.last_order = std::max(object.last_order, use->order);
  }

  // Marks the blocks that control can reach from `start` within the object's live range.
  void mark_reachable(Block* start, const RemovableObject& object) {
    ++visit_;
    const Block* definition = object.node->block;
    for (work_.push_back(start); !work_.empty();) {
      const Block* block = work_.back();
      work_.pop_back();
      if (block == definition || block->order > object.last_order || visit_of_[block] == visit_ ||
          !definition->dominates(block))
        continue;
      visit_of_[block] = visit_;
      work_.insert(work_.end(), block->successors.begin(), block->successors.end());
    }
  }
  bool is_marked(const Block* block) { return visit_of_[block] == visit_; }

  bool takes_over_inputs(const Node& phi) {
    for (size_t i = 0; i < phi.inputs.size(); ++i) {
      for (const Node* other : phi.block->phis()) {
        if (other != &phi && other->input(i) == phi.input(i)) return false;
      }
      const RemovableObject& input = *object_of_[phi.input(i)];
      mark_reachable(phi.block, input);
      if (std::ranges::any_of(input.used_in, [&](const Block* block) { return is_marked(block); }))
        return false;
    }
    return true;
  }

  // The nearest dominator of `block` where the object can be materialized once for all later uses.
  Block* place_for(Block* block, const RemovableObject& object) {
    Block* definition = object.node->block;
    while (block != definition) {
      const bool repeats = block->loop != nullptr && !block->loop->contains(definition);
      if (repeats || first_allocation_point(block) == nullptr) {
        block = block->dominator;
        continue;
      }
      mark_reachable(block, object);
      Block* covering = block;
      for (Block* use : object.used_in) {
        if (is_marked(use)) covering = common_dominator(covering, use);
      }
      if (covering == block) break;
      block = covering;
    }
    return block;
  }

  bool place_allocations(RemovableObject& object) {
    ArenaVector<Block*> places{arena_};
    for (Block* escape : object.escapes_in) {
      if (std::ranges::any_of(places, [&](const Block* place) { return place->dominates(escape); }))
        continue;
      Block* place = place_for(escape, object);
      std::erase_if(places, [&](const Block* other) { return place->dominates(other); });
      places.push_back(place);
      if (place == object.node->block || places.size() > kMaxMaterializations) return false;
    }
    float frequency = 0;
    for (const Block* place : places) {
      frequency += place->frequency;
      object.materialized_at.push_back(first_allocation_point(place));
    }
    return frequency <= object.node->block->frequency * kMaxEscapingShare;
  }

  Graph& graph_;
  Arena& arena_;
  ArenaVector<RemovableObject*> objects_;
  NodeMap<RemovableObject*> object_of_;
  BlockMap<uint32_t> visit_of_;
  uint32_t visit_ = 0;
  ArenaVector<Block*> work_;
};

}  // namespace

size_t EscapeSet::field_index(const Node& access) const {
  size_t index = 0;
  while (index < fields.size() && fields[index].access.offset != offset_of(access)) ++index;
  return index;
}

ArenaVector<RemovableObject*> find_removable_objects(Graph& graph) {
  return EscapeAnalysis{graph}.run();
}

}  // namespace bromo::optimizer
