// Making and linking nodes and blocks.
#include "optimizer/ir/graph.h"

#include <algorithm>

namespace bromo::optimizer {

Node* Block::first_after_phis() const {
  Node* node = first;
  while (node != nullptr && node->is(Op::kPhi)) node = node->next;
  return node;
}

size_t Block::predecessor_index(const Block* predecessor) const {
  const auto found = std::find(predecessors.begin(), predecessors.end(), predecessor);
  BROMO_ASSERT(found != predecessors.end());
  return found - predecessors.begin();
}

Graph::Graph(Arena& arena, Method* method, int32_t osr_bci)
    : arena{arena},
      method{method},
      osr_bci{osr_bci},
      objects{arena},
      dependencies{arena},
      classes{arena},
      entry_{new_block()},
      interned_{arena.make_array<Node*>(64)} {
  entry_->far_dominator = entry_;
}

// --- Floating nodes

namespace {

Node*& interned_slot(std::span<Node*> table, Op op, Type type, int64_t bits) {
  size_t index = ((static_cast<uint64_t>(bits) + raw(type)) * 0x9E3779B97F4A7C15) >> 40;
  for (;; ++index) {
    Node*& slot = table[index & (table.size() - 1)];
    if (slot == nullptr || (slot->bits == bits && slot->type == type && slot->op == op))
      return slot;
  }
}

}  // namespace

Node* Graph::intern(Op op, Type type, int64_t bits) {
  if (interned_count_ * 2 > interned_.size()) {
    const std::span<Node*> larger = arena.make_array<Node*>(interned_.size() * 4);
    for (Node* node : interned_) {
      if (node != nullptr) interned_slot(larger, node->op, node->type, node->bits) = node;
    }
    interned_ = larger;
  }
  Node*& slot = interned_slot(interned_, op, type, bits);
  if (slot == nullptr) {
    slot = new_node(op, type);
    slot->bits = bits;
    if (op == Op::kConstant && is_integral(type)) slot->facts = Facts::range(bits, bits);
    ++interned_count_;
  }
  return slot;
}

Node* Graph::constant(Type type, int64_t bits) {
  return intern(Op::kConstant, type, is_wide(type) ? bits : static_cast<int32_t>(bits));
}

Node* Graph::vector_constant(Type type, std::span<const int64_t> lanes) {
  const uint32_t unused_bits = 64 - 8 * lane_bytes(type);
  const auto truncated = [&](int64_t bits) { return bits << unused_bits >> unused_bits; };
  for (Node* other : vector_constants_) {
    if (other->type == type && std::ranges::equal(other->lanes, lanes, {}, {}, truncated))
      return other;
  }
  const std::span<int64_t> kept = arena.make_array<int64_t>(lanes.size());
  std::ranges::transform(lanes, kept.begin(), truncated);
  Node* node = new_node(Op::kVectorConstant, type);
  node->lanes = kept;
  return vector_constants_.emplace_back(node);
}

Node* Graph::class_constant(Class& type) {
  return intern(Op::kClass, Type::kInt, static_cast<int64_t>(address_of(&type)));
}

Node* Graph::thread() { return intern(Op::kThread, Type::kLong, 0); }

Node* Graph::add_object(Handle object, Class& type) {
  Node* node = new_node(Op::kObject, Type::kRef);
  node->object.index = static_cast<uint32_t>(objects.size());
  node->facts = Facts::exactly(type);
  objects.push_back(object);
  return node;
}

Node* Graph::new_virtual_object(Class& type) {
  Node* node = new_node(Op::kVirtualObject, Type::kRef);
  node->klass = &type;
  node->facts = Facts::exactly(type);
  return node;
}

// --- Nodes

namespace {

template <typename T>
std::span<T> copy_of(Arena& arena, std::span<T> values) {
  const std::span<T> copy = arena.make_array<T>(values.size());
  std::ranges::copy(values, copy.begin());
  return copy;
}

template <typename T>
std::span<Use> copy_uses(Arena& arena, std::span<T> values, size_t extra = 0) {
  Use* uses = static_cast<Use*>(arena.allocate((values.size() + extra) * sizeof(Use)));
  for (size_t i = 0; i < values.size(); ++i) new (uses + i) Use{values[i]};
  return {uses, values.size() + extra};
}

}  // namespace

Node* Graph::new_node(Op op, Type type, std::span<Node* const> inputs) {
  Node* node = new (arena.allocate(sizeof(Node))) Node;
  node->op = op;
  node->type = type;
  node->id = NodeId{node_count_++};
  node->origin = origin;
  node->inputs = copy_uses(arena, inputs);
  node->facts = Facts::of(type);
  return node;
}

Node* Graph::new_guard(Test test, DeoptReason deopt_reason, FrameState* state) {
  Node* guard = new_node(Op::kGuard, Type::kVoid, {test.left, test.right});
  guard->condition = test.condition;
  guard->deopt_reason = deopt_reason;
  guard->state = state;
  return guard;
}

Node* Graph::new_publication_fence() {
  Node* fence = new_node(Op::kFence, Type::kVoid);
  fence->ordering = Ordering::kPlain;
  return fence;
}

Node* Graph::clone(const Node& node) {
  Node* copy = arena.make<Node>(node);
  copy->id = NodeId{node_count_++};
  copy->block = nullptr;
  copy->previous = copy->next = nullptr;
  copy->inputs = copy_uses(arena, node.inputs);
  return copy;
}

FrameState* Graph::clone(const FrameState& state) {
  auto* copy = arena.make<FrameState>(state);
  copy->slots = copy_uses(arena, state.slots);
  copy->locks = copy_uses(arena, state.locks);
  return copy;
}

FrameState* Graph::substituted(FrameState& state, FunctionRef<Node*(Node*)> map) {
  FrameState* caller = state.caller == nullptr ? nullptr : substituted(*state.caller, map);
  const auto changes = [&](const Use& use) { return use != nullptr && map(use) != use; };
  if (caller == state.caller && state.virtual_objects.empty() &&
      std::ranges::none_of(state.slots, changes) && std::ranges::none_of(state.locks, changes)) {
    return &state;
  }
  FrameState* copy = clone(state);
  copy->caller = caller;
  for (Use& slot : copy->slots) slot = slot == nullptr ? nullptr : map(slot);
  for (Use& lock : copy->locks) lock = lock == nullptr ? nullptr : map(lock);
  copy->virtual_objects = copy_of(arena, state.virtual_objects);
  for (VirtualObjectState& object : copy->virtual_objects) {
    object.fields = copy_of(arena, object.fields);
    for (auto& field : object.fields) field.value = map(field.value);
  }
  return copy;
}

void Graph::add_input(Node* node, Node* input) {
  node->inputs = copy_uses(arena, node->inputs, 1);
  node->inputs.back() = input;
}

void Graph::settle_test(Node* node, bool holds) {
  node->condition = holds ? Condition::kEqual : Condition::kNotEqual;
  node->inputs[0] = node->inputs[1] = int_constant(0);
  node->tests_non_null = false;
}

namespace {

Node* link(Block* block, Node* previous, Node* node, Node* next) {
  BROMO_ASSERT(node->block == nullptr && !node->has(kFloating));
  node->block = block;
  node->previous = previous;
  node->next = next;
  (previous != nullptr ? previous->next : block->first) = node;
  (next != nullptr ? next->previous : block->last) = node;
  return node;
}

}  // namespace

Node* Graph::append(Block* block, Node* node) { return link(block, block->last, node, nullptr); }

Node* Graph::prepend(Block* block, Node* node) { return link(block, nullptr, node, block->first); }

Node* Graph::insert_before(Node* position, Node* node) {
  return link(position->block, position->previous, node, position);
}

void Graph::remove(Node* node) {
  (node->previous != nullptr ? node->previous->next : node->block->first) = node->next;
  (node->next != nullptr ? node->next->previous : node->block->last) = node->previous;
  node->block = nullptr;
  node->previous = node->next = nullptr;
}

void Graph::replace(Node* node, Node* value) {
  BROMO_ASSERT(node != value && value->replacement == nullptr);
  if (node->block != nullptr) remove(node);
  node->replacement = value;
  if (value->origin == nullptr) value->origin = node->origin;
}

// --- Blocks and edges

Block* Graph::new_block() {
  auto* block = arena.make<Block>(arena);
  block->id = BlockId{block_count_++};
  return new_blocks_.emplace_back(block);
}

void Graph::add_edge(Block* from, Block* to) {
  from->successors.push_back(to);
  to->predecessors.push_back(from);
}

void Graph::remove_edge(Block* from, Block* to) {
  const auto index = static_cast<ptrdiff_t>(to->predecessor_index(from));
  to->predecessors.erase(to->predecessors.begin() + index);
  from->successors.erase(std::find(from->successors.begin(), from->successors.end(), to));
  for (Node* phi : to->phis()) {
    std::copy(phi->inputs.begin() + index + 1, phi->inputs.end(), phi->inputs.begin() + index);
    phi->inputs = phi->inputs.first(phi->inputs.size() - 1);
  }
}

void Graph::jump(Block* from, Block* to) {
  append(from, new_node(Op::kJump, Type::kVoid));
  add_edge(from, to);
}

void Graph::keep_only_successor(Block* block, Block* successor) {
  for (size_t i = block->successors.size(); i-- > 0;) {
    if (block->successors[i] != successor) remove_edge(block, block->successors[i]);
  }
  remove(block->terminator());
  append(block, new_node(Op::kJump, Type::kVoid));
  successor->probability = 1;
}

Block* Graph::split_before(Node* node) {
  Block* head = node->block;
  Block* tail = new_block();
  tail->first = node;
  tail->last = head->last;
  head->last = node->previous;
  (head->last != nullptr ? head->last->next : head->first) = nullptr;
  node->previous = nullptr;
  for (Node* moved : tail->nodes()) moved->block = tail;
  tail->successors.swap(head->successors);
  for (Block* successor : tail->successors) {
    successor->predecessors[successor->predecessor_index(head)] = tail;
  }
  return tail;
}

}  // namespace bromo::optimizer
