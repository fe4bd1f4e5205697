// The intrinsics of the Vector API that compute: lanewise operations, comparisons, reductions and
// conversions. Each function's comment lists the arguments that it reads.
#include <cmath>

#include "optimizer/builder/intrinsics/vector_call.h"

namespace bromo::optimizer {
namespace {

// VectorSupport's numbers for what is no one operation of the IR.
constexpr int64_t kCast = 17;
constexpr int64_t kUnsignedCast = 18;
constexpr int64_t kReinterpret = 19;
constexpr int64_t kRotateRight = 25;
constexpr int64_t kReverseBits = 31;

std::optional<Op> operation_of(int64_t code) {
  constexpr std::pair<int64_t, Op> kOperations[] = {{0, Op::kAbs},
                                                    {1, Op::kNeg},
                                                    {2, Op::kSqrt},
                                                    {3, Op::kBitCount},
                                                    {4, Op::kAdd},
                                                    {5, Op::kSub},
                                                    {6, Op::kMul},
                                                    {7, Op::kDiv},
                                                    {8, Op::kMin},
                                                    {9, Op::kMax},
                                                    {10, Op::kAnd},
                                                    {11, Op::kOr},
                                                    {12, Op::kXor},
                                                    {13, Op::kFma},
                                                    {14, Op::kShl},
                                                    {15, Op::kShr},
                                                    {16, Op::kUshr},
                                                    {24, Op::kRotateLeft},
                                                    {kRotateRight, Op::kRotateLeft},
                                                    {29, Op::kTrailingZeros},
                                                    {30, Op::kLeadingZeros},
                                                    {kReverseBits, Op::kReverseBytes},
                                                    {32, Op::kReverseBytes},
                                                    {119, Op::kSaturatingAdd},
                                                    {120, Op::kSaturatingSub},
                                                    {121, Op::kUnsignedSaturatingAdd},
                                                    {122, Op::kUnsignedSaturatingSub},
                                                    {123, Op::kUnsignedMin},
                                                    {124, Op::kUnsignedMax}};
  const auto found = std::ranges::find(kOperations, code, &std::pair<int64_t, Op>::first);
  return found == std::end(kOperations) ? std::nullopt : std::optional{found->second};
}

std::optional<Condition> condition_of(int64_t code) {
  constexpr int64_t kUnsigned = 16;
  switch (code) {
    case 0: return Condition::kEqual;
    case 4: return Condition::kNotEqual;
    case 3: return Condition::kLess;
    case 5: return Condition::kLessEqual;
    case 1: return Condition::kGreater;
    case 7: return Condition::kGreaterEqual;
    case 3 | kUnsigned: return Condition::kBelow;
    case 5 | kUnsigned: return Condition::kBelowEqual;
    case 1 | kUnsigned: return Condition::kAbove;
    case 7 | kUnsigned: return Condition::kAboveEqual;
    default: return std::nullopt;
  }
}

// --- Lanewise

Node* reverse_bits_of_bytes(const VectorCall& call, Node* value) {
  for (const int64_t distance : {4, 2, 1}) {
    Node* low =
        call.vectors.splat(value->type, static_cast<int64_t>(UINT64_MAX / ((1U << distance) + 1)));
    value = call.ir.binary(
        Op::kOr, call.ir.binary_constant(Op::kShl, call.ir.binary(Op::kAnd, value, low), distance),
        call.ir.binary(Op::kAnd, call.ir.binary_constant(Op::kUshr, value, distance), low));
  }
  return value;
}

// The operation, the classes of vector, mask and element, the length, the operands, the mask. An
// operand is a vector, or the count of a shift. Where the mask is clear, the first operand stays.
template <size_t kOperands>
IntrinsicResult lanewise(const Invocation& invocation) {
  const VectorCall call{invocation};
  const std::optional<Species> species = call.species(1, 3);
  const std::optional<Op> op = operation_of(call.code(0));
  if (!species || !op || !has_vector_operation(*op, species->type)) return kDeclined;
  std::array<Node*, kOperands> operands{};
  for (size_t i = 0; i < kOperands; ++i) {
    operands[i] = call[5 + i]->type == Type::kRef ? call.unbox(*species, 5 + i) : call[5 + i];
    if (operands[i] == nullptr) return kDeclined;
  }
  Node* mask = call.unbox_mask(species->type, 2, 5 + kOperands);
  if (mask == nullptr) return kDeclined;

  if (call.code(0) == kRotateRight)
    operands.back() = call.ir.unary(Op::kNeg, operands.back()->type, operands.back());
  Node* result = call.ir.emit(call.graph.new_node(*op, species->type, operands));
  if (call.code(0) == kReverseBits) result = reverse_bits_of_bytes(call, result);
  return call.box(*species, call.vectors.blend(mask, result, operands[0]));
}

// The address of a function of the class library's, the classes of vector and element, the length,
// the function's name, the operands. The function takes and gives vectors in registers.
template <size_t kOperands>
IntrinsicResult call_math_library(const Invocation& invocation) {
  const VectorCall call{invocation};
  const std::optional<Species> species = call.species(1, 2);
  if (!species || !call[0]->is_constant()) return kDeclined;
  std::array<Node*, kOperands> operands{};
  for (size_t i = 0; i < kOperands; ++i) {
    operands[i] = call.unbox(*species, 5 + i);
    if (operands[i] == nullptr) return kDeclined;
  }
  Node* result = call.graph.new_node(Op::kCallLeaf, species->type, operands);
  result->function = call.graph.arena.make<Function>(
      "vector_math", static_cast<Address>(call[0]->bits), Effects{});
  return call.box(*species, call.ir.emit(result));
}

// The classes of vector and element, the length, the vector, the step.
IntrinsicResult add_index(const Invocation& invocation) {
  const VectorCall call{invocation};
  const std::optional<Species> species = call.species(0, 1);
  Node* vector = species ? call.unbox(*species, 3) : nullptr;
  if (vector == nullptr) return kDeclined;
  const Type type = species->type;
  Node* steps = call.vectors.broadcast(type, call.ir.convert(lane_type(type), call[4]));
  return call.box(
      *species,
      call.ir.binary(Op::kAdd, vector, call.ir.binary(Op::kMul, steps, call.lane_numbers(type))));
}

// The condition, the classes of vector, mask and element, the length, two vectors, the mask.
IntrinsicResult compare(const Invocation& invocation) {
  const VectorCall call{invocation};
  const std::optional<Species> species = call.species(1, 3);
  const std::optional<Species> result = call.species(2, 3);
  const std::optional<Condition> condition = condition_of(call.code(0));
  if (!species || !result || !condition) return kDeclined;
  Node* left = call.unbox(*species, 5);
  Node* right = call.unbox(*species, 6);
  Node* mask = call.unbox_mask(species->type, 2, 7);
  if (left == nullptr || right == nullptr || mask == nullptr) return kDeclined;
  return call.box(*result,
                  call.ir.binary(Op::kAnd, call.vectors.compare(*condition, left, right), mask));
}

// --- Reductions

// Empty for an operation that is left to the Java code.
std::optional<int64_t> identity_of(Op op, Type vector) {
  const int64_t least = INT64_MIN >> (64 - 8 * lane_bytes(vector));
  const bool floating = has_floating_lanes(vector);
  switch (op) {
    case Op::kAdd:
    case Op::kOr:
    case Op::kXor: return 0;
    case Op::kAnd: return -1;
    case Op::kMul: return bits_of_number(vector, 1);
    case Op::kMin: return floating ? bits_of_number(vector, INFINITY) : ~least;
    case Op::kMax: return floating ? bits_of_number(vector, -INFINITY) : least;
    default: return std::nullopt;
  }
}

// The operation, the classes of vector, mask and element, the length, the vector, the mask. The API
// leaves the order open, also for floating point.
IntrinsicResult reduce(const Invocation& invocation) {
  const VectorCall call{invocation};
  const std::optional<Species> species = call.species(1, 3);
  const std::optional<Op> op = operation_of(call.code(0));
  if (!species || !op) return kDeclined;
  const Type type = species->type;
  const std::optional<int64_t> identity = identity_of(*op, type);
  Node* vector = identity ? call.unbox(*species, 5) : nullptr;
  Node* mask = vector != nullptr ? call.unbox_mask(type, 2, 6) : nullptr;
  if (mask == nullptr) return kDeclined;
  Node* result = call.vectors.reduce(
      *op, call.vectors.blend(mask, vector, call.vectors.splat(type, *identity)));
  // A sum starts from +0, which a sum of lanes that are all -0 shows.
  if (op == Op::kAdd && has_floating_lanes(type))
    result = call.ir.binary_constant(Op::kAdd, result, 0);
  return call.bits_of_lane(result);
}

// --- Conversions

// The operation, then a class, that of its elements and the length for each side, then the value.
// Lanes that do not fit are dropped, and those that are missing are 0.
IntrinsicResult convert(const Invocation& invocation) {
  const VectorCall call{invocation};
  const std::optional<Species> from = call.species(1, 2);
  const std::optional<Species> to = call.species(4, 5);
  const int64_t code = call.code(0);
  if (!from || !to || is_mask(from->type) != is_mask(to->type) ||
      (code != kCast && code != kUnsignedCast && code != kReinterpret)) {
    return kDeclined;
  }
  const uint32_t count = std::min(lane_count(from->type), lane_count(to->type));
  const Type source = vector_of(lane_kind(from->type), count);
  const Type target = vector_of(lane_kind(to->type), count);
  const Op op = code == kUnsignedCast ? Op::kZeroExtend : Op::kConvert;
  if (code != kReinterpret && !has_vector_operation(op, target, source)) return kDeclined;
  Node* value = call.unbox(*from, 7);
  if (value == nullptr) return kDeclined;
  if (is_mask(to->type)) return call.box(*to, call.ir.convert(to->type, value));
  if (code != kReinterpret) value = call.ir.unary(op, target, call.vectors.bit_cast(source, value));
  return call.box(*to, call.vectors.bit_cast(to->type, value));
}

}  // namespace

std::span<const GraphIntrinsic> vector_arithmetic_intrinsics() {
  static constexpr GraphIntrinsic kTable[] = {
      {Intrinsic::kVectorUnary, lanewise<1>},
      {Intrinsic::kVectorBinary, lanewise<2>},
      {Intrinsic::kVectorTernary, lanewise<3>},
      {Intrinsic::kVectorAddIndex, add_index},
      {Intrinsic::kVectorCompare, compare},
      {Intrinsic::kVectorReduce, reduce},
      {Intrinsic::kVectorConvert, convert},
      {Intrinsic::kVectorUnaryMath, call_math_library<1>},
      {Intrinsic::kVectorBinaryMath, call_math_library<2>},
  };
  return kTable;
}

}  // namespace bromo::optimizer
