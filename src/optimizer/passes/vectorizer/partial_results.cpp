#include "optimizer/passes/vectorizer/partial_results.h"

#include <algorithm>
#include <bit>
#include <cmath>

namespace bromo::optimizer {
namespace {

int64_t identity_of(Op op, Type type) {
  if (op == Op::kMul) return 1;
  if (op != Op::kMin && op != Op::kMax) return op == Op::kAnd ? -1 : 0;
  const float infinity = op == Op::kMin ? INFINITY : -INFINITY;
  if (type == Type::kFloat) return std::bit_cast<int32_t>(infinity);
  if (type == Type::kDouble) return std::bit_cast<int64_t>(double{infinity});
  return op == Op::kMin ? Facts::of(type).max : Facts::of(type).min;
}

// Emits what one batch contributes to one reduction.
class TermEmitter {
 public:
  TermEmitter(Emitter& emitter, const LoopBody& body, LaneValues& lanes, const Reduction& reduction,
              FunctionRef<Node*(uint32_t)> active)
      : ir_{emitter},
        vectors_{emitter},
        body_{body},
        lanes_{lanes},
        reduction_{reduction},
        active_{active},
        type_{lanes.type_for(reduction.phi->type, bytes_of(reduction.phi->type))},
        changes_{emitter.graph.arena.make_array<Node*>(body.size())} {}

  // Of a term that every iteration has.
  Node* emit_term(const ReductionLink& link) {
    Node* sums = reduction_.op == Op::kAdd ? try_widening_sum(link.term) : nullptr;
    return with_sign(link, sums != nullptr ? sums : only_active(lanes_.of(link.term)));
  }

  // Of all the terms between the phi and `node`, under their conditions.
  Node* emit_conditional_terms(Node* node) { return only_active(change_at(node)); }

 private:
  Node* identity(Type type) {
    return vectors_.splat(type, identity_of(reduction_.op, reduction_.phi->type));
  }

  Node* only_active(Node* vector) {
    Node* mask = active_(lane_bytes(vector->type));
    return mask == nullptr ? vector : vectors_.blend(mask, vector, identity(vector->type));
  }

  Node* with_sign(const ReductionLink& link, Node* vector) {
    return link.is_subtracted ? ir_.unary(Op::kNeg, vector->type, vector) : vector;
  }

  Node* change_at(Node* node) {
    if (node == reduction_.phi) return identity(type_);
    if (!body_.loop.contains(node)) return lanes_.fail(type_);
    Node*& change = changes_[body_.position(node)];
    if (change != nullptr) return change;
    if (const auto link = body_.link_of(node); link && link->op == reduction_.op) {
      Node* rest = change_at(link->rest);
      Node* term = with_sign(*link, lanes_.of(link->term));
      change = rest == identity(type_) ? term : ir_.binary(link->op, rest, term);
    } else if (node->is(Op::kSelect) ||
               (node->is(Op::kPhi) && node->block != body_.loop.header())) {
      change = lanes_.choose(node, [&](Node* alternative) { return change_at(alternative); });
    } else {
      change = lanes_.fail(type_);
    }
    return change;
  }

  bool is_unsigned_byte(const Node* value) const {
    return unsigned_bytes(value) == 1 && body_.source_bytes(value) == 1;
  }
  bool is_short(const Node* value) const {
    return signed_bytes(value) <= 2 && body_.source_bytes(value) <= 2;
  }

  // Adds neighbouring narrow lanes as it widens them, so that a batch can have more iterations.
  Node* try_widening_sum(Node* term) {
    const uint32_t lanes = lane_count(type_);
    const auto emit = [&](Op op, ValueKind kind, uint32_t bytes, Node* left, Node* right) {
      Node* first = only_active(lanes_.of(left, bytes));
      Node* second = lanes_.of(right, bytes);
      return vectors_.emit(op, vector_of(kind, lanes * bytes / size_in_bytes(kind)),
                           {first, op == Op::kSumOfDifferences ? only_active(second) : second});
    };
    if (const Node* difference = operand_of_abs(*term);
        lanes >= 16 && difference != nullptr && difference->is(Op::kSub) &&
        is_unsigned_byte(difference->input(0)) && is_unsigned_byte(difference->input(1))) {
      return emit(Op::kSumOfDifferences, ValueKind::kLong, 1, difference->input(0),
                  difference->input(1));
    }
    if (lanes >= 16 && is_unsigned_byte(term))
      return emit(Op::kSumOfDifferences, ValueKind::kLong, 1, term, ir_.graph.int_constant(0));
    if (term->type != Type::kInt) return nullptr;
    if (term->is(Op::kBitCount) && term->input(0)->type == Type::kLong && body_.loop.contains(term))
      return only_active(lanes_.of(term, 8));
    if (lanes < 8) return nullptr;
    if (term->is(Op::kMul) && is_short(term->input(0)) && is_short(term->input(1)))
      return emit(Op::kMultiplyAddPairs, ValueKind::kInt, 2, term->input(0), term->input(1));
    if (!is_short(term)) return nullptr;
    return emit(Op::kMultiplyAddPairs, ValueKind::kInt, 2, term, ir_.graph.int_constant(1));
  }

  Emitter& ir_;
  VectorEmitter vectors_;
  const LoopBody& body_;
  LaneValues& lanes_;
  const Reduction& reduction_;
  FunctionRef<Node*(uint32_t)> active_;
  const Type type_;
  std::span<Node*> changes_;  // By position.
};

}  // namespace

void PartialResults::add_batch(const LoopBody& body, LaneValues& lanes, const Reduction& reduction,
                               Node* only_term, FunctionRef<Node*(uint32_t)> active) {
  TermEmitter terms{ir_, body, lanes, reduction, active};
  if (only_term != nullptr)
    return add(reduction, terms.emit_term({reduction.op, reduction.phi, only_term}));
  for (Node* node = reduction.phi->input(1); node != reduction.phi;) {
    const auto link = body.loop.contains(node) ? body.link_of(node) : std::nullopt;
    if (!link || link->op != reduction.op)
      return add(reduction, terms.emit_conditional_terms(node));
    add(reduction, terms.emit_term(*link));
    node = link->rest;
  }
}

Node*& PartialResults::part(const Reduction& reduction, Type type) {
  for (Part& each : parts) {
    if (each.reduction == &reduction && each.vector->type == type) return each.vector;
  }
  Node* identity = vectors_.splat(type, identity_of(reduction.op, reduction.phi->type));
  return parts.emplace_back(Part{&reduction, identity}).vector;
}

void PartialResults::add(const Reduction& reduction, Node* vector) {
  const size_t known = parts.size();
  Node*& sum = part(reduction, vector->type);
  sum = parts.size() > known ? vector : ir_.binary(reduction.op, sum, vector);
}

Node* PartialResults::emit_total(const Reduction& reduction, Node* first) {
  for (const Part& each : parts) {
    if (each.reduction != &reduction) continue;
    first = ir_.binary(reduction.op, first,
                       ir_.convert(first->type, vectors_.reduce(reduction.op, each.vector)));
  }
  return first;
}

}  // namespace bromo::optimizer
