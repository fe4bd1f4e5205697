#include "optimizer/folding/emitter.h"

#include <algorithm>

#include "optimizer/folding/folding.h"
#include "optimizer/folding/ranges.h"

namespace bromo::optimizer {
namespace {

constexpr size_t kFirstValueBuckets = 256;
// Bounds the search of a bucket, which grows long if many sibling blocks have the same expression.
constexpr int kMaxChainSearched = 24;

size_t hash_of(const Node& node) {
  uint64_t hash = raw(node.op) + static_cast<uint64_t>(node.words[0]) * 31;
  for (const Use& input : node.inputs) hash = (hash + input->id) * 0x9E3779B97F4A7C15;
  return hash >> 40;
}

bool computes_the_same(const Node& first, const Node& second) {
  return first.op == second.op && first.type == second.type &&
         first.condition == second.condition &&
         (first.has(kAccesses) ? first.access == second.access
                               : first.words[0] == second.words[0]) &&
         std::equal(first.inputs.begin(), first.inputs.end(), second.inputs.begin(),
                    [](const Use& a, const Use& b) { return a.get() == b.get(); });
}

}  // namespace

Emitter::Emitter(Graph& graph, ConstantReader* constants)
    : graph{graph},
      known{graph},
      constants_{constants},
      memory_{graph},
      values_{graph.arena.make_array<NumberedValue*>(kFirstValueBuckets)} {}

void Emitter::enter(Block* block) {
  move_to_end(block);
  if (block->predecessors.empty()) return;
  known.learn_from_edge(block);
  AvailableLoads memory = memory_[block->predecessors[0]];
  if (!block->is_loop_header()) {
    for (const Block* other : block->predecessors) {
      memory = memory.common_with(graph.arena, memory_[other]);
    }
  }
  memory_[block] = memory;
}

void Emitter::forget(Location written) {
  if (written != Location::kNone)
    memory_[block_] = memory_[block_].after_write(graph.arena, written);
}

void Emitter::forget_writes_of(const Loop& loop) {
  Location last = Location::kNone;
  for (const Block* block : loop.blocks) {
    for (const Node* node : block->nodes()) {
      const Location written = node->effects().writes;
      if (written != last && written != Location::kNone) forget(last = written);
    }
  }
}

// --- Simplifying

Emitter::NumberedValue*& Emitter::bucket_of(const Node& node) {
  return values_[hash_of(node) & (values_.size() - 1)];
}

void Emitter::add_buckets() {
  for (NumberedValue* entry :
       std::exchange(values_, graph.arena.make_array<NumberedValue*>(4 * values_.size()))) {
    NumberedValue* oldest = nullptr;
    while (entry != nullptr) {
      NumberedValue* moved = std::exchange(entry, entry->next);
      moved->next = std::exchange(oldest, moved);
    }
    while (oldest != nullptr) {
      NumberedValue* moved = std::exchange(oldest, oldest->next);
      moved->next = std::exchange(bucket_of(*moved->node), moved);
    }
  }
}

Node* Emitter::number_value(Node* node) {
  if (value_count_ > values_.size()) add_buckets();
  NumberedValue*& bucket = bucket_of(*node);
  int budget = kMaxChainSearched;
  for (const NumberedValue* entry = bucket; entry != nullptr && budget-- > 0; entry = entry->next) {
    const Node& other = *entry->node;
    if (other.block != nullptr && computes_the_same(other, *node) &&
        other.block->dominates(block_)) {
      return entry->node;
    }
  }
  bucket = graph.arena.make<NumberedValue>(bucket, node);
  ++value_count_;
  return node;
}

Node* Emitter::simplify_value(Node* node) {
  if (node->works_on_lanes()) {
    if (Node* folded = fold_lanes(*this, node)) return folded;
    if (is_integral(node->type)) node->facts = range_from_lanes(*node);
    return number_value(node);
  }
  if (Node* folded = fold(*this, node)) return folded;
  if (node->is(Op::kSelect)) {
    const Node* if_true = node->input(2);
    const Node* if_false = node->input(3);
    node->facts = if_true->facts.united(if_false->facts);
  } else if (is_integral(node->type) && !node->is(Op::kLoadClass)) {
    node->facts = result_range(*node, node->input(0)->facts, node->inputs.back()->facts);
  }
  if (is_integral(node->type)) {
    const Facts facts = facts_of(node);
    if (facts.min == facts.max) return graph.constant(node->type, facts.min);
  }
  return number_value(node);
}

Node* Emitter::simplify_load(Node* node) {
  if (Node* folded = fold_load(*this, node)) return folded;
  const Node* base = node->input(0);
  if (constants_ != nullptr && (base->is(Op::kObject) || base->is(Op::kClass))) {
    if (Node* constant = constants_->read_constant(*node)) return constant;
  }
  if (!node->access.is_plain()) {
    forget(node->effects().writes);
    return node;
  }
  if (node->access.location == Location::kImmutable) return number_value(node);
  AvailableLoads& memory = memory_[block_];
  if (Node* value = memory.find(*node)) {
    // Memory holds only the low bits of what was stored.
    const ValueKind kind = node->access.kind;
    return kind == ValueKind::kBoolean ? binary_constant(Op::kAnd, value, UINT8_MAX)
                                       : narrow(kind, value);
  }
  memory = memory.with(graph.arena, *node, node);
  return node;
}

void Emitter::note_store(Node* node) {
  if (!node->access.is_plain()) return forget(Location::kAny);
  AvailableLoads& memory = memory_[block_];
  memory = memory.after_store(graph.arena, *node).with(graph.arena, *node, node->input(2));
}

Node* Emitter::simplify(Node* node) {
  if (node->has(kPure | kRepeatable)) return simplify_value(node);
  if (node->is(Op::kLoad)) return simplify_load(node);
  if (node->is(Op::kStore)) {
    note_store(node);
  } else {
    forget(node->effects().writes);
  }
  return node;
}

Node* Emitter::emit(Node* node) {
  Node* value = simplify(node);
  return value == node ? insert(node) : value;
}

// --- Making nodes

Node* Emitter::binary_constant(Op op, Node* left, int64_t right) {
  return binary(op, left,
                graph.constant(is_shift_or_rotation(op) ? Type::kInt : left->type, right));
}

Node* Emitter::narrow(ValueKind kind, Node* value) {
  if (kind == ValueKind::kBoolean) return binary_constant(Op::kAnd, value, 1);
  if (size_log2(kind) >= size_log2(ValueKind::kInt)) return value;
  Node* node = graph.new_node(Op::kNarrow, Type::kInt, {value});
  node->narrow_kind = kind;
  return emit(node);
}

Node* Emitter::select(Test test, Node* if_true, Node* if_false) {
  Node* node =
      graph.new_node(Op::kSelect, if_true->type, {test.left, test.right, if_true, if_false});
  node->condition = test.condition;
  return emit(node);
}

Node* Emitter::new_access(Op op, Type type, const Access& access,
                          std::initializer_list<Node*> inputs) {
  Node* node = graph.new_node(op, type, inputs);
  if (node->input(1) == nullptr) node->inputs[1] = graph.int_constant(0);
  node->access = access;
  return node;
}

Node* Emitter::load(const Access& access, Node* base, Node* index, const Facts& facts) {
  Node* node = new_access(Op::kLoad, type_of(access.kind), access, {base, index});
  node->facts = Facts::of(access.kind).intersected(facts);
  Node* value = emit(node);
  // A forwarded value may have been stored by code that knew less about it.
  if (value != node && value->type == Type::kRef) known.learn(value, facts, block_);
  return value;
}

void Emitter::store(const Access& access, Node* base, Node* index, Node* value) {
  emit(new_access(Op::kStore, Type::kVoid, access, {base, index, value}));
}

Node* Emitter::address(const Access& access, Node* base, Node* index) {
  return insert(new_access(Op::kAddress, Type::kLong, access, {base, index}));
}

// --- Tests

Test Emitter::canonical(Test test) { return fold_test(*this, test); }

std::optional<bool> Emitter::decide(Test test) {
  if (is_floating(test.left->type) && test.left->is_constant() && test.right->is_constant()) {
    return compare_floats(test);
  }
  return known.decide(test, block_);
}

void Emitter::set_test(Node* node, Test test) {
  node->condition = test.condition;
  node->inputs[0] = test.left;
  node->inputs[1] = test.right;
  node->tests_non_null = is_class_test(test.condition) && facts_of(test.left).non_null;
}

Facts Emitter::merged_facts(std::span<const Use> values, std::span<Block* const> predecessors) {
  std::optional<Facts> merged;
  bool has_null = false;
  for (size_t i = 0; i < values.size(); ++i) {
    if (values[i]->is_null()) {
      has_null = true;
      continue;
    }
    const Facts facts = known.facts_at(values[i], predecessors[i]);
    merged = merged ? merged->united(facts) : facts;
  }
  if (!merged) return {};
  merged->non_null = merged->non_null && !has_null;
  return *merged;
}

}  // namespace bromo::optimizer
