// The intrinsics of the Vector API that make, pick and move lanes, and those that ask about masks.
// Each function's comment lists the arguments that it reads.
#include "optimizer/builder/intrinsics/vector_call.h"
#include "target/target_description.h"

namespace bromo::optimizer {
namespace {

// --- Single lanes

// The classes of the result and its elements, the length, the bits. A mask has one for each lane.
IntrinsicResult from_bits(const Invocation& invocation) {
  const VectorCall call{invocation};
  const std::optional<Species> species = call.species(0, 1);
  if (!species) return kDeclined;
  const Type type = species->type;
  return call.box(*species, is_mask(type)
                                ? call.ir.unary(Op::kBitsToMask, type, call[3])
                                : call.vectors.broadcast(type, call.lane_from_bits(type, call[3])));
}

// The classes of the value and its elements, the length, the vector or mask, the lane.
IntrinsicResult extract(const Invocation& invocation) {
  const VectorCall call{invocation};
  const std::optional<Species> species = call.species(0, 1);
  Node* value = species ? call.unbox(*species, 3) : nullptr;
  if (value == nullptr) return kDeclined;
  if (is_mask(value->type)) {
    return call.ir.binary_constant(
        Op::kAnd, call.ir.binary(Op::kUshr, call.vectors.bits_of(value), call[4]), 1);
  }
  const int64_t lane = call.code(4);
  if (lane < 0 || lane >= lane_count(value->type)) return kDeclined;
  return call.bits_of_lane(call.vectors.extract(value, static_cast<uint32_t>(lane)));
}

// The classes of vector and element, the length, the vector, the lane, its bits.
IntrinsicResult insert(const Invocation& invocation) {
  const VectorCall call{invocation};
  const std::optional<Species> species = call.species(0, 1);
  Node* vector = species ? call.unbox(*species, 3) : nullptr;
  if (vector == nullptr) return kDeclined;
  const Type type = species->type;
  Node* mask = call.ir.unary(Op::kBitsToMask, mask_for(type),
                             call.ir.binary(Op::kShl, call.graph.long_constant(1), call[4]));
  Node* lanes = call.vectors.broadcast(type, call.lane_from_bits(type, call[5]));
  return call.box(*species, call.vectors.blend(mask, lanes, vector));
}

// --- Masks

// The classes of mask and element, the length, the offset, and a limit that is less than a length
// above the offset.
IntrinsicResult mask_below_limit(const Invocation& invocation) {
  const VectorCall call{invocation};
  const std::optional<Species> species = call.species(0, 1);
  if (!species) return kDeclined;
  Node* count = call.ir.convert(Type::kInt, call.ir.binary(Op::kSub, call[4], call[3]));
  return call.box(*species, call.vectors.first_lanes(species->type, count));
}

// The question, the classes of mask and element, the length, the mask.
IntrinsicResult test_mask(const Invocation& invocation) {
  constexpr int64_t kAllTrue = 2;
  constexpr int64_t kAnyTrue = 4;
  const VectorCall call{invocation};
  const std::optional<Species> species = call.species(1, 2);
  Node* mask = species ? call.unbox(*species, 4) : nullptr;
  if (mask == nullptr) return kDeclined;
  if (call.code(0) == kAnyTrue) return call.ir.boolean(call.vectors.any_true(mask));
  if (call.code(0) != kAllTrue) return kDeclined;
  return call.ir.boolean({Condition::kEqual, call.vectors.bits_of(mask),
                          call.vectors.bits_of(call.vectors.splat(mask->type, -1))});
}

// The same arguments.
IntrinsicResult measure_mask(const Invocation& invocation) {
  enum : uint8_t { kTrueCount = 20, kFirstTrue, kLastTrue, kToLong };
  const VectorCall call{invocation};
  const std::optional<Species> species = call.species(1, 2);
  Node* mask = species ? call.unbox(*species, 4) : nullptr;
  if (mask == nullptr) return kDeclined;
  Node* bits = call.vectors.bits_of(mask);
  const auto count = [&](Op op) { return call.ir.unary(op, Type::kInt, bits); };
  switch (call.code(0)) {
    case kTrueCount: return call.bits_of_lane(count(Op::kBitCount));
    case kFirstTrue:
      return call.bits_of_lane(
          call.ir.binary_constant(Op::kMin, count(Op::kTrailingZeros), lane_count(mask->type)));
    case kLastTrue:
      return call.bits_of_lane(
          call.ir.binary(Op::kSub, call.graph.int_constant(63), count(Op::kLeadingZeros)));
    case kToLong: return bits;
    default: return kDeclined;
  }
}

// The classes of vector, mask and element, the length, two vectors, the mask that picks the second.
IntrinsicResult blend(const Invocation& invocation) {
  const VectorCall call{invocation};
  const std::optional<Species> species = call.species(0, 2);
  const std::optional<Species> masks = call.species(1, 2);
  if (!species || !masks) return kDeclined;
  Node* if_clear = call.unbox(*species, 4);
  Node* if_set = call.unbox(*species, 5);
  Node* mask = call.unbox(*masks, 6);
  if (if_clear == nullptr || if_set == nullptr || mask == nullptr) return kDeclined;
  return call.box(*species, call.vectors.blend(mask, if_set, if_clear));
}

// --- Permutations

Node* zero_unless(const VectorCall& call, Node* mask, Node* vector) {
  return call.vectors.blend(mask, vector, call.vectors.splat(vector->type, 0));
}

// The classes of vector, shuffle, mask and element, the length, the vector, the shuffle, the mask.
IntrinsicResult rearrange(const Invocation& invocation) {
  const VectorCall call{invocation};
  const std::optional<Species> species = call.species(0, 3);
  Class* shuffles = VectorCall::mirrored(call[1]);
  if (!species || shuffles == nullptr) return kDeclined;
  Node* table = call.unbox(*species, 5);
  Node* indices = call.unbox({shuffles, integer_vector_for(species->type)}, 6);
  Node* mask = call.unbox_mask(species->type, 2, 7);
  if (table == nullptr || indices == nullptr || mask == nullptr) return kDeclined;
  return call.box(*species, zero_unless(call, mask, call.vectors.permute(indices, table)));
}

// The classes of vector, mask and element, the length, the indices, the table, the mask.
IntrinsicResult select_from(const Invocation& invocation) {
  const VectorCall call{invocation};
  const std::optional<Species> species = call.species(0, 2);
  if (!species) return kDeclined;
  const Type integers = integer_vector_for(species->type);
  if (!has_vector_operation(Op::kConvert, integers, species->type)) return kDeclined;
  Node* indices = call.unbox(*species, 4);
  Node* table = call.unbox(*species, 5);
  Node* mask = call.unbox_mask(species->type, 1, 6);
  if (table == nullptr || indices == nullptr || mask == nullptr) return kDeclined;
  Node* selected = call.vectors.permute(call.ir.convert(integers, indices), table);
  return call.box(*species, zero_unless(call, mask, selected));
}

// The classes of vector and element, the length, the indices, two tables. An index is cast to int.
IntrinsicResult select_from_two(const Invocation& invocation) {
  const VectorCall call{invocation};
  const std::optional<Species> species = call.species(0, 1);
  if (!species) return kDeclined;
  const Type type = species->type;
  Node* indices = call.unbox(*species, 3);
  Node* first = call.unbox(*species, 4);
  Node* second = call.unbox(*species, 5);
  if (indices == nullptr || first == nullptr || second == nullptr) return kDeclined;
  if (has_floating_lanes(type))
    indices = call.ir.convert(vector_of(ValueKind::kInt, lane_count(type)), indices);
  indices = call.ir.convert(integer_vector_for(type), indices);
  return call.box(*species, call.vectors.emit(Op::kPermute, type, {indices, first, second}));
}

// Lane i gets lane i + distance, or 0 if there is none.
Node* slide(const VectorCall& call, Node* vector, int64_t distance) {
  const Type integers = integer_vector_for(vector->type);
  Node* sources = call.vectors.constant(integers, [&](uint32_t lane) { return lane + distance; });
  Node* exists = call.vectors.constant(vector->type, [&](uint32_t lane) {
    return -int64_t{lane + distance >= 0 && lane + distance < lane_count(integers)};
  });
  return call.ir.binary(Op::kAnd, call.vectors.permute(sources, vector), exists);
}

// For a processor without the instructions. A selected lane is as far from its place in front as
// there are other lanes before it. Lanes that go that way by one bit of their distances at a time,
// the lowest first, never collide.
Node* move_selected_lanes(const VectorCall& call, Op op, Node* vector, Node* mask) {
  const Type integers = integer_vector_for(vector->type);
  const auto splat = [&](int64_t bits) { return call.vectors.splat(integers, bits); };
  Node* distances = call.vectors.blend(mask, splat(0), splat(1));
  for (int64_t step = 1; step < lane_count(integers); step *= 2)
    distances = call.ir.binary(Op::kAdd, distances, slide(call, distances, -step));
  if (op == Op::kExpandLanes) {
    Node* sources = call.ir.binary(Op::kSub, call.vectors.iota(integers), distances);
    return zero_unless(call, mask, call.vectors.permute(sources, vector));
  }
  distances = zero_unless(call, mask, distances);
  vector = zero_unless(call, mask, vector);
  for (int64_t step = 1; step < lane_count(integers); step *= 2) {
    Node* moves = call.vectors.compare(
        Condition::kEqual, call.ir.binary(Op::kAnd, distances, splat(step)), splat(step));
    for (Node** lanes : {&vector, &distances}) {
      Node* moving = zero_unless(call, moves, *lanes);
      *lanes = call.ir.binary(Op::kOr, call.ir.binary(Op::kXor, *lanes, moving),
                              slide(call, moving, step));
    }
  }
  return vector;
}

// For up to eight lanes of at least four bytes, whose numbers are then the digits of one int.
Node* permute_selected_lanes(const VectorCall& call, Op op, Node* vector, Node* mask) {
  const Type integers = integer_vector_for(vector->type);
  Node* bits = call.ir.convert(Type::kInt, call.vectors.bits_of(mask));
  Node* digits = call.ir.binary_constant(
      Op::kMul, call.ir.binary(Op::kExpandBits, bits, call.graph.int_constant(0x11111111)), 0xF);
  const bool compresses = op == Op::kCompressLanes;
  Node* numbers = call.ir.binary(compresses ? Op::kCompressBits : Op::kExpandBits,
                                 call.graph.int_constant(0x76543210), digits);
  Node* shifted = call.ir.binary(
      Op::kUshr, call.vectors.broadcast(integers, call.ir.convert(lane_type(integers), numbers)),
      call.vectors.constant(integers, [](uint32_t lane) { return int64_t{4} * lane; }));
  Node* sources = call.ir.binary(Op::kAnd, shifted, call.vectors.splat(integers, 7));
  if (compresses)
    mask = call.vectors.first_lanes(mask->type, call.ir.unary(Op::kBitCount, Type::kInt, bits));
  return zero_unless(call, mask, call.vectors.permute(sources, vector));
}

// The operation, the classes of vector, mask and element, the length, the vector, the mask.
IntrinsicResult compress(const Invocation& invocation) {
  enum : uint8_t { kCompress = 26, kExpand, kCompressMask };
  const VectorCall call{invocation};
  const std::optional<Species> species = call.species(1, 3);
  const std::optional<Species> masks = call.species(2, 3);
  Node* mask = species && masks ? call.unbox(*masks, 6) : nullptr;
  if (mask == nullptr) return kDeclined;
  if (call.code(0) == kCompressMask) {
    Node* count = call.ir.unary(Op::kBitCount, Type::kInt, call.vectors.bits_of(mask));
    return call.box(*masks, call.vectors.first_lanes(masks->type, count));
  }
  Node* vector =
      call.code(0) == kCompress || call.code(0) == kExpand ? call.unbox(*species, 5) : nullptr;
  if (vector == nullptr) return kDeclined;
  const Op op = call.code(0) == kCompress ? Op::kCompressLanes : Op::kExpandLanes;
  if (has_vector_operation(op, vector->type))
    return call.box(*species, call.ir.binary(op, vector, mask));
  const bool has_few_lanes = lane_count(vector->type) <= 8 && lane_bytes(vector->type) >= 4;
  return call.box(*species, has_few_lanes && target_description().has_bit_compression
                                ? permute_selected_lanes(call, op, vector, mask)
                                : move_selected_lanes(call, op, vector, mask));
}

// The Java code has a fence, for the sake of another compiler.
IntrinsicResult same_object(const Invocation& call) { return call[0]; }

}  // namespace

std::span<const GraphIntrinsic> vector_lane_intrinsics() {
  static constexpr GraphIntrinsic kTable[] = {
      {Intrinsic::kVectorFromBits, from_bits},
      {Intrinsic::kVectorExtract, extract},
      {Intrinsic::kVectorInsert, insert},
      {Intrinsic::kMaskBelowLimit, mask_below_limit},
      {Intrinsic::kTestMask, test_mask},
      {Intrinsic::kMeasureMask, measure_mask},
      {Intrinsic::kVectorBlend, blend},
      {Intrinsic::kVectorRearrange, rearrange},
      {Intrinsic::kVectorSelectFrom, select_from},
      {Intrinsic::kVectorSelectFromTwo, select_from_two},
      {Intrinsic::kVectorCompress, compress},
      {Intrinsic::kVectorRebox, same_object},
  };
  return kTable;
}

}  // namespace bromo::optimizer
