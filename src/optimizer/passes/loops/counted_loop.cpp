// Recognises counters and linear functions of them.
#include "optimizer/passes/loops/counted_loop.h"

namespace bromo::optimizer {
namespace {

using Shape = CountedLoop::Shape;

constexpr int kMaxExpressionDepth = 6;

bool is_linear(const Loop& loop, const Node* value, int depth) {
  if (value->type != Type::kInt || depth == 0) return false;
  if (!loop.contains(value)) return true;
  const auto input_is_linear = [&](size_t index) {
    return is_linear(loop, value->input(index), depth - 1);
  };
  switch (value->op) {
    case Op::kPhi: return increment_of(loop, value) != nullptr;
    case Op::kNeg: return input_is_linear(0);
    case Op::kAdd:
    case Op::kSub: return input_is_linear(0) && input_is_linear(1);
    case Op::kMul:
      if (!loop.contains(value->input(0))) return input_is_linear(1);
      [[fallthrough]];
    case Op::kShl: return !loop.contains(value->input(1)) && input_is_linear(0);
    default: return false;
  }
}

std::optional<CountedLoop> match_test(const Loop& loop, Test stays, Shape shape) {
  if (stays.left->type != (shape == Shape::kLong ? Type::kLong : Type::kInt)) return std::nullopt;
  if (!loop.contains(stays.left)) stays = {swapped(stays.condition), stays.right, stays.left};
  if (loop.contains(stays.right)) return std::nullopt;
  const bool is_offset = stays.left->is(Op::kAdd) && stays.left->input(1)->is_constant();
  Node* counter = is_offset ? stays.left->input(0) : stays.left;
  const Node* stride = increment_of(loop, counter);
  if (stride == nullptr || !stride->is_constant() || stride->bits == 0 ||
      stride->bits > CountedLoop::kMaxStride || stride->bits < -CountedLoop::kMaxStride) {
    return std::nullopt;
  }
  const Condition upwards = stride->bits > 0 ? stays.condition : swapped(stays.condition);
  const bool has_shape = shape == Shape::kUntilEqual
                             ? upwards == Condition::kNotEqual && std::abs(stride->bits) == 1
                             : upwards == Condition::kLess || upwards == Condition::kLessEqual;
  if (!has_shape) return std::nullopt;
  return CountedLoop{&loop,       counter,
                     stays.left,  static_cast<int32_t>(stride->bits),
                     stays.right, upwards == Condition::kLessEqual,
                     nullptr,     nullptr};
}

// The furthest limit at which the last step still fits an int.
int64_t furthest_limit(const CountedLoop& loop) {
  const int64_t overshoot = loop.stride - (loop.is_inclusive ? 0 : loop.direction());
  return (loop.counts_up() ? INT32_MAX : INT32_MIN) - overshoot;
}

}  // namespace

std::optional<CountedLoop> CountedLoop::of(const Loop& loop, Shape shape) {
  for (const Block* block : loop.blocks) {
    const Node& branch = *block->terminator();
    if (block->loop != &loop || !branch.is(Op::kBranch) || !block->dominates(loop.latch()))
      continue;
    const size_t staying = loop.contains(block->successors[0]) ? 0 : 1;
    if (loop.contains(block->successors[1 - staying])) continue;
    if (auto counted =
            match_test(loop, staying == 0 ? Test::of(branch) : !Test::of(branch), shape)) {
      counted->body = block->successors[staying];
      counted->exit = block->successors[1 - staying];
      return counted;
    }
  }
  return std::nullopt;
}

Node* CountedLoop::stop(Emitter& emitter) const {
  return emitter.binary_constant(Op::kAdd, emitter.convert(Type::kLong, limit),
                                 is_inclusive ? direction() : 0);
}

Test CountedLoop::cannot_wrap(Emitter& emitter) const {
  return {counts_up() ? Condition::kLessEqual : Condition::kGreaterEqual, limit,
          emitter.graph.int_constant(furthest_limit(*this))};
}

bool CountedLoop::is_known_not_to_wrap(const Facts& limit_facts) const {
  return counts_up() ? limit_facts.max <= furthest_limit(*this)
                     : limit_facts.min >= furthest_limit(*this);
}

bool is_sure_to_end_soon(const Loop& loop) {
  constexpr int64_t kMaxUnpolledTrips = 4096;
  const auto counted = loop.is_innermost ? CountedLoop::of(loop) : std::nullopt;
  if (!counted || !counted->is_known_not_to_wrap(counted->limit->facts)) return false;
  const Facts& tested = counted->tested->facts;
  return (tested.max - tested.min) / std::abs(counted->stride) <= kMaxUnpolledTrips;
}

Node* entry_of(const Loop& loop) {
  Node* last = loop.preheader()->terminator()->previous;
  return last != nullptr && last->is(Op::kLoopEntry) ? last : nullptr;
}

Node* increment_of(const Loop& loop, const Node* phi) {
  if (!phi->is(Op::kPhi) || phi->block != loop.header() || !phi->input(1)->is(Op::kAdd))
    return nullptr;
  const Node* next = phi->input(1);
  Node* other = next->input(next->input(0) == phi ? 1 : 0);
  return (next->input(0) == phi || next->input(1) == phi) && !loop.contains(other) ? other
                                                                                   : nullptr;
}

bool is_linear(const Loop& loop, const Node* value) {
  return is_linear(loop, value, kMaxExpressionDepth);
}

std::optional<int32_t> constant_step(const Loop& loop, const Node* value) {
  if (!is_linear(loop, value)) return std::nullopt;
  if (!loop.contains(value)) return 0;
  const Node* factor = value->is(Op::kPhi) ? increment_of(loop, value) : value->inputs.back().get();
  const auto left = value->is(Op::kPhi) ? std::optional{1} : constant_step(loop, value->input(0));
  const bool is_sum = value->is(Op::kAdd) || value->is(Op::kSub);
  const auto right =
      is_sum ? constant_step(loop, factor) : std::optional{static_cast<int32_t>(factor->bits)};
  if (!left || !right || !(is_sum || value->is(Op::kNeg) || factor->is_constant()))
    return std::nullopt;
  const int64_t step = *left;
  switch (value->op) {
    case Op::kNeg: return static_cast<int32_t>(-step);
    case Op::kAdd: return static_cast<int32_t>(step + *right);
    case Op::kSub: return static_cast<int32_t>(step - *right);
    case Op::kShl: return static_cast<int32_t>(step << (*right & 31));
    default: return static_cast<int32_t>(step * *right);
  }
}

std::optional<int64_t> offset_step(const Loop& loop, const Node* value,
                                   FunctionRef<void(Node*, int32_t)> visit_widened) {
  constexpr int64_t kMaxFactor = 1 << 20;
  if (value->type != Type::kLong) return std::nullopt;
  // Each operation has one operand that varies, so the offset is a chain.
  int64_t factor = 1;
  for (int depth = 0; depth < kMaxExpressionDepth && loop.contains(value) && value->has(kPure);
       ++depth) {
    if (value->is(Op::kConvert)) {
      const std::optional<int32_t> step = constant_step(loop, value->input(0));
      if (!step) break;
      visit_widened(value->input(0), *step);
      return factor * *step;
    }
    const size_t varying = value->has(kCommutative) && !loop.contains(value->input(0)) ? 1 : 0;
    const Node* fixed = value->inputs.size() == 2 ? value->input(1 - varying) : value;
    if (loop.contains(fixed)) break;
    if (!value->is(Op::kAdd) && !value->is(Op::kSub)) {
      if (!fixed->is_constant() || !(value->is(Op::kMul) || value->is(Op::kShl))) break;
      const int64_t scale = value->is(Op::kMul) ? fixed->bits : int64_t{1} << (fixed->bits & 63);
      if (scale <= 0 || scale > kMaxFactor / factor) break;
      factor *= scale;
    }
    value = value->input(varying);
  }
  return std::nullopt;
}

Node* emit_step(Emitter& emitter, const Loop& loop, Node* value) {
  if (!loop.contains(value)) return emitter.graph.int_constant(0);
  const auto step_of = [&](size_t index) { return emit_step(emitter, loop, value->input(index)); };
  switch (value->op) {
    case Op::kPhi: return increment_of(loop, value);
    case Op::kNeg: return emitter.unary(Op::kNeg, Type::kInt, step_of(0));
    case Op::kAdd:
    case Op::kSub: {
      Node* left = step_of(0);
      return emitter.binary(value->op, left, step_of(1));
    }
    default: {
      const size_t varying = loop.contains(value->input(1)) ? 1 : 0;
      return emitter.binary(value->op, step_of(varying), value->input(1 - varying));
    }
  }
}

Node* emit_first_value(Emitter& emitter, const Loop& loop, Node* value) {
  if (!loop.contains(value)) return value;
  if (value->is(Op::kPhi)) return value->input(0);
  Node* left = emit_first_value(emitter, loop, value->input(0));
  if (value->inputs.size() == 1) return emitter.unary(value->op, value->type, left);
  return emitter.binary(value->op, left, emit_first_value(emitter, loop, value->input(1)));
}

}  // namespace bromo::optimizer
