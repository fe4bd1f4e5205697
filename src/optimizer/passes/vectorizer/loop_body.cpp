#include "optimizer/passes/vectorizer/loop_body.h"

#include <algorithm>

namespace bromo::optimizer {
namespace {

// Bounds the recursion that follows a value's inputs.
constexpr uint32_t kMaxNodes = 1024;

// Floating-point sums and products are not among these, as their order matters.
bool combines_in_any_order(Op op, Type type) {
  return op == Op::kMin || op == Op::kMax ||
         (is_integral(type) &&
          (op == Op::kAdd || op == Op::kMul || op == Op::kAnd || op == Op::kOr || op == Op::kXor));
}

}  // namespace

LoopBody::LoopBody(Arena& arena, const CountedLoop& counted, NodeMap<uint32_t>& positions)
    : counted{counted},
      loop{*counted.loop},
      inductions{arena},
      reductions{arena},
      effects{arena},
      positions_{positions},
      notes_{arena} {}

bool LoopBody::analyze() {
  poll = loop.latch()->terminator()->previous;
  if (poll == nullptr || !poll->is(Op::kPoll) || !always_runs(counted.body)) return false;
  for (const Block* block : loop.blocks) {
    for (Node* node : block->nodes()) {
      if (size() == kMaxNodes || !add_node(node)) return false;
      add_note(node);
    }
  }
  for (Node* phi : loop.header()->phis()) {
    if (is_induction(phi)) {
      inductions.push_back(phi);
    } else if (!add_reduction(phi)) {
      return false;
    }
  }
  bool needs_only_phis = true;
  poll->state->for_each_value([&](const Node* value) {
    needs_only_phis &= !loop.contains(value) || phi_that_takes(value) != nullptr;
  });
  return needs_only_phis && !(may_fault && has_deoptimized(*poll->state->method, poll->state->bci,
                                                           DeoptReason::kIntrinsic));
}

void LoopBody::add_note(const Node* node) {
  Note note{1, false};
  if (node->is(Op::kPhi) && node->block == loop.header()) {
    note.accumulates = !is_induction(node);
  } else {
    for (const Node* input : node->inputs) {
      note.source_bytes = std::max(note.source_bytes, source_bytes(input));
      note.accumulates |= accumulates(input);
    }
    if (!node->is(Op::kJump) && !node->is(Op::kPhi))
      cost += node->block->frequency / loop.header()->frequency;
  }
  if (node->is(Op::kLoad)) note.source_bytes = size_in_bytes(node->access.kind);
  if (is_floating(node->type)) note.source_bytes = bytes_of(node->type);
  positions_[node] = size();
  notes_.push_back(note);
}

bool LoopBody::add_node(Node* node) {
  switch (node->op) {
    case Op::kLoad:
    case Op::kStore:
      has_stores |= node->is(Op::kStore);
      effects.push_back(node);
      return true;
    case Op::kFaultGuard: may_fault = true; return true;
    case Op::kGuard: return add_exit(node);
    case Op::kBranch:
      return node->block == counted.test_block() ||
             (loop.contains(node->block->successors[0]) &&
              loop.contains(node->block->successors[1])) ||
             add_exit(node);
    // The original loop follows, and keeps the value alive.
    case Op::kKeepAlive: return !loop.contains(node->input(0));
    case Op::kPoll: return node == poll;
    case Op::kPhi:
    case Op::kJump: return !has_lanes(node->type);
    default: return node->has(kPure | kRepeatable) && !node->works_on_lanes();
  }
}

// A batch reads the elements of iterations that an exit may prevent. That is safe only if the exit
// is not what keeps an index in range.
bool LoopBody::add_exit(Node* exit) {
  has_exits = true;
  effects.push_back(exit);
  return std::ranges::none_of(exit->inputs, [&](const Node* input) {
    return loop.contains(input) &&
           (is_induction(input) || offset_step(loop, input, [](Node*, int32_t) {}));
  });
}

// The first link gives the operation. The others are checked as they are emitted.
bool LoopBody::add_reduction(Node* phi) {
  ArenaVector<Node*> pending(1, phi->input(1), effects.get_allocator());
  for (size_t i = 0; i < pending.size() && i < size(); ++i) {
    Node* node = pending[i];
    if (!accumulates(node)) return false;
    if (const auto link = link_of(node)) {
      reductions.push_back({phi, link->op});
      return true;
    }
    if (node->is(Op::kSelect) || (node->is(Op::kPhi) && node->block != loop.header()))
      pending.insert(pending.end(), node->inputs.begin() + (node->is(Op::kSelect) ? 2 : 0),
                     node->inputs.end());
  }
  return false;
}

uint32_t LoopBody::source_bytes(const Node* value) const {
  return loop.contains(value) ? notes_[position(value)].source_bytes : 1;
}

bool LoopBody::accumulates(const Node* value) const {
  return loop.contains(value) && notes_[position(value)].accumulates;
}

Test LoopBody::exit_test(const Node& exit) const {
  const bool leaves_if_true = exit.is(Op::kBranch) && !loop.contains(exit.block->successors[0]);
  return leaves_if_true ? Test::of(exit) : !Test::of(exit);
}

std::optional<ReductionLink> LoopBody::link_of(Node* node) const {
  if (node->inputs.size() != 2) return std::nullopt;
  if (node->is(Op::kPhi)) return extremum_link_of(node);
  Node* rest = node->input(0);
  Node* term = node->input(1);
  if (node->is(Op::kSub) && is_integral(node->type) && !accumulates(term))
    return ReductionLink{Op::kAdd, rest, term, true};
  if (accumulates(term)) std::swap(rest, term);
  if (!combines_in_any_order(node->op, node->type) || accumulates(term)) return std::nullopt;
  return ReductionLink{node->op, rest, term};
}

// `if (term > rest) rest = term`, which stays a branch because it is well predicted.
std::optional<ReductionLink> LoopBody::extremum_link_of(const Node* phi) const {
  const size_t updated = accumulates(phi->input(0)) ? 1 : 0;
  Node* term = phi->input(updated);
  Node* rest = phi->input(1 - updated);
  const Block* merge = phi->block;
  const Block* fork = merge->dominator;
  if (merge == loop.header() || !is_integral(phi->type) || accumulates(term) ||
      !std::ranges::is_permutation(fork->successors, merge->predecessors)) {
    return std::nullopt;
  }
  Test test = Test::of(*fork->terminator());
  if (fork->successors[0] != merge->predecessors[updated]) test = !test;
  if (test.left == rest) test = {swapped(test.condition), test.right, test.left};
  if (test.left != term || test.right != rest || !is_signed_order(test.condition))
    return std::nullopt;
  const bool takes_less =
      test.condition == Condition::kLess || test.condition == Condition::kLessEqual;
  return ReductionLink{takes_less ? Op::kMin : Op::kMax, rest, term};
}

Node* LoopBody::phi_that_takes(const Node* value) const {
  if (!loop.contains(value)) return nullptr;
  for (Node* phi : loop.header()->phis()) {
    const Node* next = phi->input(1);
    if (value == next || (value->is(Op::kConvert) && value->input(0) == next)) return phi;
  }
  return nullptr;
}

}  // namespace bromo::optimizer
