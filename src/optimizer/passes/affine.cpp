#include "optimizer/passes/affine.h"

#include <algorithm>

#include "optimizer/folding/ranges.h"

namespace bromo::optimizer {
namespace {

constexpr int kMaxDepth = 6;
constexpr int64_t kMaxDistance = 1 << 20;

bool may_wrap(const Node& node) {
  return result_range(node, node.input(0)->facts, node.inputs.back()->facts) ==
         Facts::of(node.type);
}

}  // namespace

Affine::Affine(const Node* value) : type_{value->type} {
  if (add(value, 1, kMaxDepth)) return;
  terms_ = {Term{value, 1}};
  constant_ = 0;
}

std::optional<int32_t> Affine::distance_from(const Affine& other) const {
  if (type_ != other.type_ || terms_ != other.terms_) return std::nullopt;
  const uint64_t bits = constant_ - other.constant_;
  const int64_t distance =
      type_ == Type::kInt ? static_cast<int32_t>(bits) : static_cast<int64_t>(bits);
  if (distance <= -kMaxDistance || distance >= kMaxDistance) return std::nullopt;
  return static_cast<int32_t>(distance);
}

// Returns false if there are too many terms.
bool Affine::add(const Node* value, uint64_t factor, int depth) {
  if (value->is_constant()) {
    constant_ += factor * static_cast<uint64_t>(value->bits);
    return true;
  }
  if (depth == 0 || !value->has(kPure) || (value->type != type_ && may_wrap(*value)))
    return add_term(value, factor);
  const Node* left = value->input(0);
  const Node* right = value->inputs.back();
  switch (value->op) {
    case Op::kAdd: return add(left, factor, depth - 1) && add(right, factor, depth - 1);
    case Op::kSub: return add(left, factor, depth - 1) && add(right, 0 - factor, depth - 1);
    case Op::kMul:
      if (!right->is_constant()) break;
      return add(left, factor * static_cast<uint64_t>(right->bits), depth - 1);
    case Op::kShl:
      if (!right->is_constant()) break;
      return add(left, factor << (right->bits & (is_wide(value->type) ? 63 : 31)), depth - 1);
    case Op::kConvert:
      if (value->type != Type::kLong || left->type != Type::kInt) break;
      return add(left, factor, depth - 1);
    default: break;
  }
  return add_term(value, factor);
}

bool Affine::add_term(const Node* value, uint64_t factor) {
  const auto place = std::ranges::find_if(terms_, [&](const Term& term) {
    return term.value == nullptr || term.value->id >= value->id;
  });
  if (place != terms_.end() && place->value == value) {
    place->factor += factor;
    return true;
  }
  if (terms_.back().value != nullptr) return false;
  std::shift_right(place, terms_.end(), 1);
  *place = {value, factor};
  return true;
}

}  // namespace bromo::optimizer
