#include "optimizer/passes/vectorizer/packing.h"

#include <algorithm>
#include <bit>

namespace bromo::optimizer {
namespace {

// The operands that a reduction combines with its phi, from left to right.
struct Terms {
  std::array<Node*, Stream::kMaxStride> values{};
  uint32_t count = 0;
  uint32_t phi_uses = 0;
};

// False if there are too many.
bool add_terms(Terms& terms, const LoopBody& body, const Reduction& reduction, Node* node) {
  if (node == reduction.phi) return ++terms.phi_uses == 1;
  if (node->is(reduction.op) && body.loop.contains(node)) {
    return add_terms(terms, body, reduction, node->input(0)) &&
           add_terms(terms, body, reduction, node->input(1));
  }
  if (terms.count == terms.values.size()) return false;
  terms.values[terms.count++] = node;
  return true;
}

class Matcher {
 public:
  Matcher(const LoopBody& body, const Streams& streams) : body_{body}, streams_{streams} {}

  // Whether each value computes for its own member what the first does for the lowest.
  bool are_alike(std::span<Node* const> values) {
    for (size_t member = 1; member < values.size(); ++member) {
      budget_ = 4 * int64_t{body_.size()};
      if (!matches(values[0], values[member], member)) return false;
    }
    return true;
  }

 private:
  bool matches(const Node* first, const Node* other, size_t member) {
    if (!body_.loop.contains(first) || !body_.loop.contains(other)) return first == other;
    if (--budget_ < 0 || first->op != other->op) return false;
    if (first->is(Op::kLoad)) {
      const Stream& stream = streams_.all()[streams_.index_of(first)];
      return stream.lowest() == first && stream.members[member] == other;
    }
    // The widths of lanes follow from the facts.
    return first->has(kPure | kRepeatable) && first->type == other->type &&
           first->condition == other->condition && first->words[0] == other->words[0] &&
           first->facts == other->facts &&
           std::ranges::equal(
               first->inputs, other->inputs,
               [&](const Node* left, const Node* right) { return matches(left, right, member); });
  }

  const LoopBody& body_;
  const Streams& streams_;
  int64_t budget_ = 0;  // Shared operands would take exponential time.
};

}  // namespace

uint32_t packed_elements(const LoopBody& body, const Streams& streams) {
  const uint32_t stride = streams.all().front().stride();
  if (stride == 1 || !std::has_single_bit(stride) || body.has_exits) return 1;
  Matcher matcher{body, streams};
  for (const Stream& stream : streams.all()) {
    if (stream.stride() != stride || stream.has_gaps() ||
        (stream.step < 0) != streams.is_descending()) {
      return 1;
    }
    if (!stream.is_store()) continue;
    std::array<Node*, Stream::kMaxStride> stored{};
    for (uint32_t i = 0; i < stride; ++i) stored[i] = stream.members[i]->input(2);
    if (!matcher.are_alike(std::span{stored}.first(stride))) return 1;
  }
  for (const Reduction& reduction : body.reductions) {
    Terms terms;
    if (!add_terms(terms, body, reduction, reduction.phi->input(1)) || terms.phi_uses != 1 ||
        terms.count != stride || !matcher.are_alike(std::span{terms.values}.first(stride))) {
      return 1;
    }
  }
  return stride;
}

Node* packed_term(const LoopBody& body, const Reduction& reduction) {
  Terms terms;
  add_terms(terms, body, reduction, reduction.phi->input(1));
  return terms.values[0];
}

}  // namespace bromo::optimizer
