// Scalar replacement: keeps an object as the values of its fields, and materializes it only where
// it really escapes.
//
// Invariant: each frame state that reaches a removed object lists the object's fields as they are
// at that node, so deoptimization can rebuild it. No other code has seen the object, so none
// changes the fields.
#include <algorithm>

#include "optimizer/passes/objects/escape_analysis.h"
#include "optimizer/passes/passes.h"

namespace bromo::optimizer {
namespace {

class ScalarReplacer {
 public:
  ScalarReplacer(Graph& graph, std::span<RemovableObject* const> objects)
      : graph_{graph},
        entries_{graph.arena},
        live_objects_{graph.arena},
        entry_of_{graph},
        materializes_at_{graph},
        at_end_{graph},
        open_phis_{graph.arena},
        found_{graph.arena} {
    entries_.reserve(objects.size());
    for (const RemovableObject* object : objects) {
      entries_.push_back({object, object->escape_set,
                          graph.new_virtual_object(*object->escape_set->klass),
                          graph.arena.make_array<uint32_t>(1 + object->escape_set->fields.size())});
      entry_of_[object->node] = &entries_.back();
      for (const Node* node : object->materialized_at) materializes_at_[node] = true;
    }
  }

  void run() {
    for (Block* block : graph_.blocks()) {
      update_live_objects(block);
      enter(block);
      for (Node* node : NodeRange{block->first_after_phis(), nullptr}) rewrite(node);
      at_end_[block] = variables_;
      leave(block);
    }
    for (const auto [phi, entry, field] : open_phis_) {
      phi->inputs[1] = at_end_[phi->block->predecessors[1]][entry->field(field)];
    }
    for (const Entry& entry : entries_) Graph::replace(entry.object->node, entry.virtual_object);
  }

 private:
  // An object has one variable for its materialized form, which is null until then, and one for
  // each field.
  struct Entry {
    uint32_t materialized() const { return variables[0]; }
    uint32_t field(size_t index) const { return variables[1 + index]; }

    const RemovableObject* object;
    const EscapeSet* escape_set;
    Node* virtual_object;
    std::span<uint32_t> variables;
  };

  // A loop header's phi, and the field that will give its second input. That input has to wait, as
  // an object that the loop allocates has no variables yet.
  struct OpenPhi {
    Node* phi;
    const Entry* entry;
    size_t field;
  };

  void set(uint32_t variable, Node* value) {
    if (variable < variables_.size() && variables_[variable] == value) return;
    if (std::exchange(are_variables_shared_, false) || variable >= variables_.size()) {
      const std::span<Node*> copy = graph_.arena.make_array<Node*>(variable_count_);
      std::ranges::copy(variables_, copy.begin());
      variables_ = copy;
    }
    variables_[variable] = value;
  }

  // A dead object's variables are reused, so a block costs only as much as the objects that are
  // live in it.
  void update_live_objects(const Block* block) {
    std::erase_if(live_objects_, [&](const Entry* entry) {
      if (entry->object->last_order >= block->order) return false;
      free_variables_.insert(free_variables_.end(), entry->variables.begin(),
                             entry->variables.end());
      return true;
    });
    for (; next_entry_ < entries_.size() && entries_[next_entry_].object->node->block == block;
         ++next_entry_) {
      for (uint32_t& variable : live_objects_.emplace_back(&entries_[next_entry_])->variables) {
        if (free_variables_.empty()) free_variables_.push_back(variable_count_++);
        variable = free_variables_.back();
        free_variables_.pop_back();
      }
    }
  }

  // --- Edges

  void enter(Block* block) {
    if (block->predecessors.empty()) return;
    variables_ = at_end_[block->predecessors[0]];
    are_variables_shared_ = true;
    if (block->predecessors.size() == 1) return;
    for (const Entry* entry : live_objects_) {
      const Node* node = entry->object->node;
      const bool is_merged_here = node->is(Op::kPhi) && node->block == block;
      if (!is_merged_here && (node->block == block || !node->block->dominates(block))) continue;
      if (is_merged_here) set(entry->materialized(), nullptr);
      for (size_t field = 0; field < entry->escape_set->fields.size(); ++field) {
        merge_field(block, *entry, field, is_merged_here);
      }
    }
  }

  void merge_field(Block* block, const Entry& entry, size_t field, bool is_merged_here) {
    const auto entry_from = [&](size_t predecessor) {
      return is_merged_here ? entry_of_[entry.object->node->input(predecessor)] : &entry;
    };
    const auto value_from = [&](size_t predecessor) {
      return at_end_[block->predecessors[predecessor]][entry_from(predecessor)->field(field)];
    };
    const FieldSlot& slot = entry.escape_set->fields[field];
    Node* value = value_from(0);
    if (block->is_loop_header()) {
      const auto is_in_loop = [&](const Block* other) { return block->loop->contains(other); };
      if (is_merged_here || std::ranges::any_of(slot.written_in, is_in_loop)) {
        value = add_phi(block, slot, value);
        open_phis_.push_back({value, entry_from(1), field});
      }
    } else {
      const Node* first = value;
      for (size_t i = 1; i < block->predecessors.size(); ++i) {
        if (value == first && value_from(i) != first) value = add_phi(block, slot, value);
        if (value != first) value->inputs[i] = value_from(i);
      }
    }
    set(entry.field(field), value);
  }

  Node* add_phi(Block* block, const FieldSlot& slot, Node* every_input) {
    Node* phi =
        graph_.new_node(Op::kPhi, every_input->type,
                        graph_.arena.make_array<Node*>(block->predecessors.size(), every_input));
    phi->facts = Facts::of(slot.access.kind);
    return Graph::prepend(block, phi);
  }

  // A phi that is not removed takes the materialized object.
  void leave(const Block* block) {
    if (block->successors.size() != 1) return;
    const size_t index = block->successors[0]->predecessor_index(block);
    for (Node* phi : block->successors[0]->phis()) use_materialized(phi->inputs[index]);
  }

  // --- Nodes

  Node* materialized_object(const Node* value) {
    const Entry* entry = entry_of_[value];
    return entry == nullptr ? nullptr : variables_[entry->materialized()];
  }

  void use_materialized(Use& use) {
    if (Node* object = materialized_object(use)) use = object;
  }

  void rewrite(Node* node) {
    if (materializes_at_[node]) {
      for (const Entry* entry : live_objects_) {
        if (std::ranges::count(entry->object->materialized_at, node) != 0)
          materialize(*entry, node);
      }
    }
    if (const Entry* entry = entry_of_[node]) return define(*entry);
    for (Use& input : node->inputs) use_materialized(input);
    if (node->state != nullptr) node->state = described(node->state);
    if (node->inputs.empty()) return;
    const Entry* entry = entry_of_[node->input(0)];
    if (node->has(kTests) && (entry != nullptr || entry_of_[node->input(1)] != nullptr)) {
      decide_test(node);
    } else if (entry != nullptr) {
      rewrite_use(node, *entry);
    }
  }

  Node* zero_for(const FieldSlot& slot) { return graph_.constant(type_of(slot.access.kind), 0); }

  void define(const Entry& entry) {
    set(entry.materialized(), nullptr);
    for (size_t i = 0; i < entry.escape_set->fields.size(); ++i) {
      set(entry.field(i), entry.escape_set->is_box ? entry.object->node->input(1)
                                                   : zero_for(entry.escape_set->fields[i]));
    }
  }

  void decide_test(Node* node) {
    bool matches = node->input(0) == node->input(1);
    if (is_class_test(node->condition)) {
      const Class* actual = entry_of_[node->input(0)]->escape_set->klass;
      const Class* tested = node->input(1)->klass;
      matches =
          tests_exact_class(node->condition) ? actual == tested : actual->is_subtype_of(*tested);
    }
    graph_.settle_test(node, matches != is_negated(node->condition));
  }

  void rewrite_use(Node* node, const Entry& entry) {
    const EscapeSet& escape_set = *entry.escape_set;
    switch (node->op) {
      case Op::kLoadClass: return Graph::replace(node, graph_.class_constant(*escape_set.klass));
      case Op::kLoad:
        return Graph::replace(node, node->is_array_length()
                                        ? graph_.int_constant(escape_set.length)
                                        : variables_[entry.field(escape_set.field_index(*node))]);
      case Op::kStore: {
        const size_t field = escape_set.field_index(*node);
        set(entry.field(field), as_stored(node, escape_set.fields[field].access.kind));
        break;
      }
      case Op::kKeepAlive:
        for (size_t i = 0; i < escape_set.fields.size(); ++i) {
          Node* value = variables_[entry.field(i)];
          if (value->type == Type::kRef)
            Graph::insert_before(node, graph_.new_node(Op::kKeepAlive, Type::kVoid, {value}));
        }
        break;
      default: BROMO_ASSERT(node->is(Op::kMonitorEnter) || node->is(Op::kMonitorExit));
    }
    Graph::remove(node);
  }

  // Memory holds only the low bits of a value.
  Node* as_stored(Node* store, ValueKind kind) {
    Node* value = store->input(2);
    const Facts range = Facts::of(kind);
    if (value->type != Type::kInt ||
        (value->facts.min >= range.min && value->facts.max <= range.max))
      return value;
    Node* narrowed = graph_.new_node(Op::kNarrow, Type::kInt, {value});
    narrowed->narrow_kind = kind == ValueKind::kBoolean ? ValueKind::kByte : kind;
    return Graph::insert_before(store, narrowed);
  }

  void materialize(const Entry& entry, Node* position) {
    Node* object = graph_.clone(*entry.object->node);
    object->state = described(position->state);
    Graph::insert_before(position, object);
    set(entry.materialized(), object);
    if (entry.escape_set->is_box) return;
    for (size_t i = 0; i < entry.escape_set->fields.size(); ++i) {
      Node* value = variables_[entry.field(i)];
      if (value->is_constant(0)) continue;
      Graph::insert_before(position, initializing_store(*entry.escape_set, i, object, value));
    }
    // The constructor's own fence came before this allocation.
    Graph::insert_before(position, graph_.new_publication_fence());
  }

  Node* initializing_store(const EscapeSet& escape_set, size_t field, Node* object, Node* value) {
    Access access = escape_set.fields[field].access;
    int32_t index = 0;
    if (escape_set.klass->is_array()) {
      index =
          (access.offset - static_cast<int32_t>(kArrayElementsOffset)) >> size_log2(access.kind);
      access = Access::of_element(access.kind);
    }
    Node* store =
        graph_.new_node(Op::kStore, Type::kVoid, {object, graph_.int_constant(index), value});
    store->access = access;
    return store;
  }

  // --- States

  FrameState* described(FrameState* state) {
    found_.clear();
    bool has_materialized = false;
    const auto find = [&](const Use& value) {
      const Entry* entry = value == nullptr ? nullptr : entry_of_[value];
      if (entry == nullptr) return;
      if (variables_[entry->materialized()] != nullptr) {
        has_materialized = true;
      } else if (std::ranges::count(found_, entry) == 0) {
        found_.push_back(entry);
      }
    };
    state->for_each_value(find);
    for (const FrameState* scope = state; scope != nullptr; scope = scope->caller) {
      std::ranges::for_each(scope->locks, find);
    }

    if (has_materialized) {
      state = graph_.substituted(*state, [&](Node* value) {
        Node* object = materialized_object(value);
        return object != nullptr ? object : value;
      });
    }
    if (found_.empty()) return state;
    const auto all =
        graph_.arena.make_array<VirtualObjectState>(state->virtual_objects.size() + found_.size());
    std::ranges::transform(found_, std::ranges::copy(state->virtual_objects, all.begin()).out,
                           [&](const Entry* entry) { return describe(*entry); });
    state = graph_.arena.make<FrameState>(*state);
    state->virtual_objects = all;
    return state;
  }

  VirtualObjectState describe(const Entry& entry) {
    const EscapeSet& escape_set = *entry.escape_set;
    const auto fields =
        graph_.arena.make_array<VirtualObjectState::FieldValue>(escape_set.fields.size());
    size_t count = 0;
    for (size_t i = 0; i < fields.size(); ++i) {
      Node* value = variables_[entry.field(i)];
      const Access& access = escape_set.fields[i].access;
      if (escape_set.is_box || !value->is_constant(0)) {
        fields[count++] = {static_cast<uint32_t>(access.offset), access.kind, value};
      }
    }
    return {entry.virtual_object, escape_set.length, escape_set.is_box, fields.first(count)};
  }

  Graph& graph_;
  ArenaVector<Entry> entries_;
  size_t next_entry_ = 0;
  ArenaVector<const Entry*> live_objects_;
  ArenaVector<uint32_t> free_variables_{graph_.arena};
  uint32_t variable_count_ = 0;
  NodeMap<const Entry*> entry_of_;
  NodeMap<bool> materializes_at_;
  std::span<Node*> variables_;
  bool are_variables_shared_ = false;
  BlockMap<std::span<Node*>> at_end_;
  ArenaVector<OpenPhi> open_phis_;
  ArenaVector<const Entry*> found_;
};

}  // namespace

bool replace_allocations(Graph& graph) {
  const ArenaVector<RemovableObject*> objects = find_removable_objects(graph);
  if (objects.empty()) return false;
  ScalarReplacer{graph, objects}.run();
  return true;
}

}  // namespace bromo::optimizer
