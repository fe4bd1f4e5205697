#include "optimizer/passes/duplicator.h"

#include <algorithm>

namespace bromo::optimizer {

// A value and its copies.
struct Duplicator::Variable {
  Variable(Arena& arena, Node* first)
      : original{first}, definitions{1, first, arena}, known{arena} {}

  Node* original;
  ArenaVector<Node*> definitions;
  ArenaVector<Definition> known;  // The merges that `reaching_definition` has passed.
};

Duplicator::Duplicator(Graph& graph)
    : graph_{graph}, variable_of_{graph}, open_phis_{graph.arena}, copy_of_{graph} {}

Block* Duplicator::clone(const Block& block) {
  Block* copy = graph_.new_block();
  copy->probability = block.probability;
  for (Node* node : block.nodes()) {
    Node* twin = Graph::append(copy, graph_.clone(*node));
    if (node->type == Type::kVoid) continue;
    Variable* variable = variable_of_[node];
    if (variable == nullptr)
      variable = variable_of_[node] = graph_.arena.make<Variable>(graph_.arena, node);
    variable->definitions.push_back(twin);
    variable_of_[twin] = variable;
  }
  return copy;
}

// Gives the copy the original's edge to one successor. The two edges meet only after a block of
// their own each, so neither is critical.
void Duplicator::copy_exit(Block* copy, const Block* original, size_t successor) {
  Block* target = original->successors[successor];
  if (target->predecessors.size() == 1 && !original->terminator()->is(Op::kJump)) {
    Node* rest = target->is_landing_pad() ? target->first->next : target->first;
    if (!rest->is(Op::kJump) || target->successors[0]->is_loop_header()) {
      graph_.jump(target, graph_.split_before(rest));
    }
    Block* twin = clone(*target);
    Graph::add_edge(copy, twin);
    return copy_exit(twin, target, 0);
  }
  const size_t index = target->predecessor_index(original);
  for (Node* phi : target->phis()) graph_.add_input(phi, phi->input(index));
  Graph::add_edge(copy, target);
}

Block* Duplicator::copy_for(Block* merge, Block* predecessor, std::optional<size_t> successor) {
  Block* copy = clone(*merge);
  const size_t index = merge->predecessor_index(predecessor);
  for (Node* phi : copy->phis()) phi->inputs = phi->inputs.subspan(index, 1);
  Graph::remove_edge(predecessor, merge);
  Graph::add_edge(predecessor, copy);
  for (size_t i = 0; i < merge->successors.size(); ++i) {
    if (!successor || i == *successor) copy_exit(copy, merge, i);
  }
  if (successor) graph_.keep_only_successor(copy, copy->successors[0]);
  return copy;
}

std::span<Block*> Duplicator::copy_region(std::span<Block* const> region) {
  for (const Block* block : region) copy_of_[block] = clone(*block);
  for (const Block* block : region) {
    Block* copy = copy_of_[block];
    for (Block* from : block->predecessors) {
      copy->predecessors.push_back(copy_of_[from] != nullptr ? copy_of_[from] : from);
    }
    for (size_t i = 0; i < block->successors.size(); ++i) {
      if (Block* inside = copy_of_[block->successors[i]]) {
        copy->successors.push_back(inside);
      } else {
        copy_exit(copy, block, i);
      }
    }
  }
  const std::span<Block*> copies = graph_.arena.make_array<Block*>(region.size());
  for (size_t i = 0; i < region.size(); ++i)
    copies[i] = std::exchange(copy_of_[region[i]], nullptr);
  return copies;
}

Duplicator::Iterations Duplicator::copy_iterations(const Loop& loop, Block* from, int64_t count,
                                                   LastPoll last_poll) {
  Iterations chain{ArenaVector<std::span<Block*>>{graph_.arena}, from};
  for (int64_t i = 0; i < count; ++i) {
    Block* header = chain.copies.emplace_back(copy_region(loop.blocks)).front();
    Block* latch = header->predecessors[1];
    if (i > 0) {
      for (Node* phi : header->phis()) phi->inputs[0] = phi->input(1);
    }
    Graph::remove_edge(latch, header);
    header->predecessors[0] = chain.end;
    chain.end->successors.push_back(header);
    chain.end = latch;
    if (i == count - 1 && last_poll == LastPoll::kKeep) break;
    for (Node* node : latch->nodes()) {
      if (node->is(Op::kPoll)) Graph::remove(node);
    }
  }
  return chain;
}

void Duplicator::peel(const Loop& loop, int64_t count) {
  Block* header = loop.header();
  loop.preheader()->successors.clear();
  Block* end = copy_iterations(loop, loop.preheader(), count, LastPoll::kDrop).end;
  end->successors.push_back(header);
  header->predecessors[0] = end;
  for (Node* phi : header->phis()) phi->inputs[0] = phi->input(1);
}

// The definition of `value` at the end of `block`, which every use in the block sees unless it is a
// phi's.
Node* Duplicator::reaching_definition(Node* value, Block* block) {
  Variable* variable = variable_of_[value];
  if (variable == nullptr) return value;
  for (;; block = block->predecessors[0]) {
    const auto defined = std::ranges::find(variable->definitions, block, &Node::block);
    if (defined != variable->definitions.end()) return *defined;
    if (block->predecessors.size() != 1) break;
  }
  const auto known = std::ranges::find(variable->known, block, &Definition::block);
  if (known != variable->known.end()) return known->value;

  BROMO_CHECK(!block->predecessors.empty());
  Node* phi = graph_.new_node(Op::kPhi, value->type,
                              graph_.arena.make_array<Node*>(block->predecessors.size(), value));
  phi->facts = variable->original->facts;
  variable->known.push_back({block, phi});
  open_phis_.push_back(Graph::prepend(block, phi));
  return phi;
}

void Duplicator::repair(Block* block) {
  for (Node* node : NodeRange{block->first_after_phis(), nullptr}) {
    for (Use& input : node->inputs) input = reaching_definition(input, block);
    if (node->state == nullptr) continue;
    node->state = graph_.substituted(
        *node->state, [&](Node* value) { return reaching_definition(value, block); });
  }
}

void Duplicator::finish() {
  ArenaVector<Block*> blocks{graph_.blocks().begin(), graph_.blocks().end(), graph_.arena};
  blocks.insert(blocks.end(), graph_.new_blocks().begin(), graph_.new_blocks().end());
  for (const Block* block : blocks) {
    for (Node* phi : block->phis()) open_phis_.push_back(phi);
  }
  for (Block* block : blocks) repair(block);
  while (!open_phis_.empty()) {
    Node* phi = open_phis_.back();
    open_phis_.pop_back();
    for (size_t i = 0; i < phi->inputs.size(); ++i) {
      phi->inputs[i] = reaching_definition(phi->input(i), phi->block->predecessors[i]);
    }
  }
  graph_.analyze();
}

void discount_copy(Block* merge, size_t successor, float frequency) {
  constexpr float kLeastProbability = 0.01F;
  const float share = std::min(frequency / merge->frequency, 1.0F);
  float& taken = merge->successors[successor]->probability;
  taken = std::max(taken - share, kLeastProbability * taken);
  float total = 0;
  for (const Block* each : merge->successors) total += each->probability;
  for (Block* each : merge->successors) each->probability /= std::max(total, 1e-9F);
  merge->frequency = std::max(merge->frequency - frequency, 1e-9F);
}

size_t size_of(std::span<Block* const> blocks) {
  size_t size = 0;
  for (const Block* block : blocks) {
    for (const Node* node = block->first_after_phis(); node != nullptr; node = node->next) ++size;
  }
  return size;
}

}  // namespace bromo::optimizer
