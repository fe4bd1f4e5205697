#include "optimizer/passes/duplicator.h"

#include <algorithm>

namespace bromo::optimizer {

// A value and its copies.
struct Duplicator::Variable {
  Variable(Arena& arena, Node* first)
      : original{first}, definitions{1, first, arena}, known{arena} {}

  Node* original;
  ArenaVector<Node*> definitions;
  ArenaVector<Definition> known;  // For merges, as `reaching` passes them.
};

Duplicator::Duplicator(Graph& graph)
    : graph_{graph},
      blocks_{graph.blocks().begin(), graph.blocks().end(), graph.arena},
      variable_of_{graph},
      open_phis_{graph.arena},
      copy_of_{graph} {}

Block* Duplicator::split_before(Node* node) {
  return blocks_.emplace_back(graph_.split_before(node));
}

Block* Duplicator::clone(const Block& block, NodeRange nodes) {
  has_copied_ = true;
  Block* copy = new_block();
  copy->probability = block.probability;
  for (Node* node : nodes) {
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

// The two edges from a branch meet after a block of their own each, so neither is critical.
void Duplicator::copy_exit(Block* copy, const Block* original, size_t successor) {
  Block* target = original->successors[successor];
  if (target->predecessors.size() == 1 && !original->terminator()->is(Op::kJump)) {
    Node* rest = target->is_landing_pad() ? target->first->next : target->first;
    if (!rest->is(Op::kJump) || target->successors[0]->is_loop_header()) {
      graph_.jump(target, split_before(rest));
    }
    Block* twin = clone(*target);
    Graph::add_edge(copy, twin);
    return copy_exit(twin, target, 0);
  }
  const size_t index = target->predecessor_index(original);
  for (Node* phi : target->phis()) graph_.add_input(phi, phi->input(index));
  Graph::add_edge(copy, target);
}

void Duplicator::copy_for(Block* merge, Block* predecessor, std::optional<size_t> successor) {
  Block* copy = clone(*merge);
  const size_t index = merge->predecessor_index(predecessor);
  for (Node* phi : copy->phis()) phi->inputs = phi->inputs.subspan(index, 1);
  Graph::remove_edge(predecessor, merge);
  Graph::add_edge(predecessor, copy);
  for (size_t i = 0; i < merge->successors.size(); ++i) {
    if (!successor || i == *successor) copy_exit(copy, merge, i);
  }
  if (successor) graph_.keep_only_successor(copy, copy->successors[0]);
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

std::span<Block*> Duplicator::peel(const Loop& loop, bool keeps_poll) {
  Block* header = loop.header();
  const std::span<Block*> copies = copy_region(loop.blocks);
  Block* last = copies.front()->predecessors[1];
  Graph::remove_edge(last, copies.front());
  for (Node* node : last->nodes()) {
    if (node->is(Op::kPoll) && !keeps_poll) Graph::remove(node);
  }
  loop.preheader()->successors[0] = copies.front();
  last->successors.push_back(header);
  header->predecessors[0] = last;
  for (Node* phi : header->phis()) phi->inputs[0] = phi->input(1);
  return copies;
}

Block* Duplicator::copy_phis(const Block& header) { return clone(header, header.phis()); }

// At the end of `block`, which is also what any use in it but a phi's sees.
Node* Duplicator::reaching(Node* value, Block* block) {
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
    for (Use& input : node->inputs) input = reaching(input, block);
    if (node->state == nullptr) continue;
    node->state =
        graph_.substituted(*node->state, [&](Node* value) { return reaching(value, block); });
  }
}

bool Duplicator::finish() {
  if (!has_copied_) return false;
  for (const Block* block : blocks_) {
    for (Node* phi : block->phis()) open_phis_.push_back(phi);
  }
  for (Block* block : blocks_) repair(block);
  while (!open_phis_.empty()) {
    Node* phi = open_phis_.back();
    open_phis_.pop_back();
    for (size_t i = 0; i < phi->inputs.size(); ++i) {
      phi->inputs[i] = reaching(phi->input(i), phi->block->predecessors[i]);
    }
  }
  graph_.analyze();
  return true;
}

size_t size_of(std::span<Block* const> blocks) {
  size_t size = 0;
  for (const Block* block : blocks) {
    for (const Node* node = block->first_after_phis(); node != nullptr; node = node->next) ++size;
  }
  return size;
}

}  // namespace bromo::optimizer
