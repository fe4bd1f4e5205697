// Keeps the objects of the Vector API as their values: through phis, in frame states, and up to the
// place where an object is needed.
//
// These objects are immutable and have no identity to rely on. So each place that needs one may
// make its own, and nothing has to be known of where they escape to.
#include <tsl/robin_map.h>

#include <algorithm>

#include "optimizer/passes/passes.h"

namespace bromo::optimizer {
namespace {

// A state in which the interpreter can start again just before `user`, or null. A guard's will not
// do, since it may hold only where the guard fails.
FrameState* state_before(const Node* user) {
  constexpr int kMaxSteps = 200;
  const Node* node = user;
  for (int step = 0; step < kMaxSteps; ++step) {
    if (node->is(Op::kCheckpoint) || node->is(Op::kBoxVector) || node->is(Op::kPoll))
      return node->state;
    const bool has_no_effect = node->is_removable() || node->has(kTests) || node->is(Op::kJump);
    if (node != user && !has_no_effect) return nullptr;
    const Block* block = node->block;
    if (node->previous == nullptr && block->predecessors.size() != 1) return nullptr;
    node = node->previous != nullptr ? node->previous : block->predecessors[0]->terminator();
  }
  return nullptr;
}

class Dissolver {
 public:
  explicit Dissolver(Graph& graph) : graph_{graph}, boxes_{graph} {}

  bool run() {
    find_boxes();
    if (all_.empty()) return false;
    find_phis();
    unbox_phis();
    find_uses();
    while (keep_needed_objects()) continue;
    for (const Box* box : all_) {
      if (box->dissolves) box_at_uses(*box);
    }
    describe_in_states();
    return true;
  }

 private:
  struct ObjectUse {
    Node* user;
    size_t input;

    // The node before which the object must exist.
    Node* place() const {
      return user->is(Op::kPhi) ? user->block->predecessors[input]->terminator() : user;
    }
  };

  // A kBoxVector, or a phi of its class that one reaches.
  struct Box {
    Node* object;
    const Node* model;  // A kBoxVector of the same class.
    Node* value;
    ArenaVector<ObjectUse> uses;
    bool dissolves = true;
  };

  void add(Node* object, const Node* model, Node* value) {
    all_.push_back(
        graph_.arena.make<Box>(object, model, value, ArenaVector<ObjectUse>{graph_.arena}));
    boxes_[object] = all_.back();
  }

  void find_boxes() {
    for (const Block* block : graph_.blocks()) {
      for (Node* node : block->nodes()) {
        if (node->is(Op::kBoxVector)) add(node, node, node->input(2));
      }
    }
  }

  void find_phis() {
    for (size_t known = 0; known != all_.size();) {
      known = all_.size();
      for (const Block* block : graph_.blocks()) {
        for (Node* phi : block->phis()) {
          if (boxes_[phi] != nullptr || !phi->facts.is_exact || !phi->facts.non_null) continue;
          const auto found = std::ranges::find_if(phi->inputs, [&](const Node* input) {
            return boxes_[input] != nullptr && input->facts.klass == phi->facts.klass;
          });
          if (found == phi->inputs.end()) continue;
          const Node* model = boxes_[*found]->model;
          add(phi, model, graph_.new_node(Op::kPhi, model->input(2)->type));
        }
      }
    }
  }

  // Each phi of objects gets a phi of their values beside it.
  void unbox_phis() {
    for (const Box* box : all_) {
      if (!box->object->is(Op::kPhi)) continue;
      Block* block = box->object->block;
      Graph::prepend(block, box->value);
      for (size_t i = 0; i < block->predecessors.size(); ++i) {
        Node* unboxed =
            graph_.new_node(Op::kUnboxVector, box->value->type, {box->object->input(i)});
        unboxed->payload = box->model->payload;
        Graph::insert_before(block->predecessors[i]->terminator(), unboxed);
        graph_.add_input(box->value, unboxed);
      }
    }
  }

  void find_uses() {
    for (const Block* block : graph_.blocks()) {
      for (Node* node : block->nodes()) {
        for (size_t i = 0; i < node->inputs.size(); ++i) {
          Box* box = boxes_[node->input(i)];
          if (box == nullptr) continue;
          if (node->is(Op::kUnboxVector) && node->type == box->value->type) {
            Graph::replace(node, box->value);
          } else if (node->is(Op::kKeepAlive)) {
            Graph::remove(node);
          } else {
            box->uses.push_back({node, i});
          }
        }
      }
    }
  }

  bool needs_object(const ObjectUse& use) {
    const Box* phi = use.user->is(Op::kPhi) ? boxes_[use.user] : nullptr;
    return phi == nullptr || !phi->dissolves;
  }

  // An object stays where it is if making it at a use is impossible, or would happen more often.
  // Returns whether one more stays.
  bool keep_needed_objects() {
    bool has_changed = false;
    for (Box* box : all_) {
      const auto hinders = [&](const ObjectUse& use) {
        return needs_object(use) &&
               (use.user->is(Op::kMonitorEnter) || use.user->is(Op::kMonitorExit) ||
                use.place()->block->frequency > 1.1F * box->object->block->frequency ||
                state_before(use.place()) == nullptr);
      };
      if (box->dissolves && std::ranges::any_of(box->uses, hinders)) {
        box->dissolves = false;
        has_changed = true;
      }
    }
    return has_changed;
  }

  // The uses are in the order of the blocks, so one object serves all that it dominates.
  void box_at_uses(const Box& box) {
    Node* latest = nullptr;
    for (const ObjectUse& use : box.uses) {
      if (!needs_object(use)) continue;
      Node* place = use.place();
      Node* object = latest;
      if (object == nullptr || !object->block->dominates(place->block)) {
        object = graph_.clone(*box.model);
        object->inputs[2] = box.value;
        object->state = state_before(place);
        Graph::insert_before(place, object);
        if (!use.user->is(Op::kPhi)) latest = object;
      }
      use.user->inputs[use.input] = object;
    }
  }

  std::span<VirtualObjectState::FieldValue> one_field(uint32_t offset, ValueKind kind,
                                                      Node* value) {
    return graph_.arena.make_array<VirtualObjectState::FieldValue>(1, {offset, kind, value});
  }

  // Only states still use the objects that dissolve.
  void describe_in_states() {
    NodeMap<std::span<VirtualObjectState>> descriptions{graph_};
    for (const Box* box : all_) {
      if (!box->dissolves) continue;
      Node* object = graph_.new_virtual_object(*box->model->input(0)->klass);
      Node* array = graph_.new_virtual_object(*box->model->input(1)->klass);
      const auto both = graph_.arena.make_array<VirtualObjectState>(2);
      both[0] = {.object = object,
                 .fields = one_field(box->model->payload->offset, ValueKind::kReference, array)};
      both[1] = {.object = array,
                 .length = static_cast<int32_t>(lane_count(box->value->type)),
                 .fields = one_field(kArrayElementsOffset, array->klass->element_kind, box->value)};
      descriptions[object] = both;
      Graph::replace(box->object, object);
    }
    tsl::robin_pg_map<FrameState*, FrameState*> described;
    for (const Block* block : graph_.blocks()) {
      for (Node* node : block->nodes()) {
        if (node->state == nullptr) continue;
        FrameState*& state = described[node->state];
        if (state == nullptr) state = with_descriptions(node->state, descriptions);
        node->state = state;
      }
    }
  }

  // The state may also be some other's caller, which has no descriptions.
  FrameState* with_descriptions(FrameState* state,
                                NodeMap<std::span<VirtualObjectState>>& descriptions) {
    std::vector<VirtualObjectState> objects{state->virtual_objects.begin(),
                                            state->virtual_objects.end()};
    state->for_each_value([&](Node* value) {
      if (std::ranges::count(objects, value, &VirtualObjectState::object) == 0)
        std::ranges::copy(descriptions[value], std::back_inserter(objects));
    });
    if (objects.size() == state->virtual_objects.size()) return state;
    FrameState* copy = graph_.clone(*state);
    copy->virtual_objects = graph_.arena.make_array<VirtualObjectState>(objects.size());
    std::ranges::copy(objects, copy->virtual_objects.begin());
    return copy;
  }

  Graph& graph_;
  NodeMap<Box*> boxes_;
  ArenaVector<Box*> all_{graph_.arena};
};

}  // namespace

bool dissolve_vector_boxes(Graph& graph) { return Dissolver{graph}.run(); }

}  // namespace bromo::optimizer
