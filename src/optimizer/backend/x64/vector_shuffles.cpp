// Selects what moves data between lanes: broadcasts, reductions, conversions and permutations.
#include <algorithm>
#include <bit>
#include <ranges>

#include "optimizer/backend/x64/vector_selector.h"

namespace bromo::optimizer::machine {

using enum x64::VectorOp;
using x64::VectorShift;

namespace {

// By the size of the narrow lane, then by that of the wide one.
constexpr ByLaneSize kSignExtensions[] = {{{{}, kPmovsxbw, kPmovsxbd, kPmovsxbq}},
                                          {{{}, {}, kPmovsxwd, kPmovsxwq}},
                                          {{{}, {}, {}, kPmovsxdq}}};
constexpr ByLaneSize kZeroExtensions[] = {{{{}, kPmovzxbw, kPmovzxbd, kPmovzxbq}},
                                          {{{}, {}, kPmovzxwd, kPmovzxwq}},
                                          {{{}, {}, {}, kPmovzxdq}}};
constexpr ByLaneSize kTruncations[] = {{{{}, kVpmovwbStore, kVpmovdbStore, kVpmovqbStore}},
                                       {{{}, {}, kVpmovdwStore, kVpmovqwStore}},
                                       {{{}, {}, {}, kVpmovqdStore}}};

std::optional<x64::VectorOp> permutation_for(Type type) {
  if (vector_bytes(type) < (lane_bytes(type) >= 4 ? 32 : 16)) return std::nullopt;
  return instruction_for(type, {kVpermb, kVpermw, kVpermd, kVpermqFromIndices});
}

std::optional<x64::VectorOp> two_table_permutation_for(Type type) {
  if (vector_bytes(type) < 16) return std::nullopt;
  return instruction_for(type, {kVpermi2b, kVpermi2w, kVpermi2d, kVpermi2q});
}

}  // namespace

// --- Between scalars and vectors

VectorSelector::Lanes VectorSelector::broadcast(Type type, Lanes scalar) {
  const Type first_lane = vector_of(lane_kind(type), 1);
  if (!is_floating(scalar.type))
    scalar =
        emit_unary(is_wide(scalar.type) ? kMovqFromInteger : kMovdFromInteger, first_lane, scalar);
  if (const auto instruction =
          instruction_for(type, {kVpbroadcastb, kVpbroadcastw, kVpbroadcastd, kVpbroadcastq})) {
    return emit_unary(*instruction, type, scalar);
  }
  if (lane_bytes(type) >= 4)
    return emit_unary(kPshufd, type, scalar, lane_bytes(type) == 4 ? 0 : 0x44);
  return emit(kPshufb, scalar.as(type), byte_pattern(type, [&](uint32_t byte) -> int64_t {
                return byte % lane_bytes(type);
              }));
}

VectorSelector::Lanes VectorSelector::extract(Lanes vector, uint32_t lane) {
  const ValueKind kind = lane_kind(vector.type);
  const Type part = vector_of(kind, 16 / size_in_bytes(kind));
  const uint32_t offset = lane * size_in_bytes(kind);
  if (offset >= 16) {
    vector = emit_store(vector_bytes(vector.type) == 64 ? kVextracti32x4Store : kVextracti128Store,
                        part, vector, static_cast<uint8_t>(offset / 16));
  }
  vector = emit(VectorShift::kPsrldq, vector.as(part), offset % 16);
  if (has_floating_lanes(part)) return vector;
  if (kind == ValueKind::kLong) return emit_store(kPextrqStore, Type::kLong, vector);
  return emit_store(kMovdStore, Type::kInt,
                    resize_integers(vector_of(ValueKind::kInt, 4), vector, true));
}

VectorSelector::Lanes VectorSelector::upper_half(Lanes vector) {
  const Type half = half_of(vector.type);
  switch (vector_bytes(half)) {
    case 32: return emit_store(kVextracti64x4Store, half, vector, 1);
    case 16: return emit_store(kVextracti128Store, half, vector, 1);
    default: return emit(VectorShift::kPsrldq, vector, vector_bytes(half)).as(half);
  }
}

VectorSelector::Lanes VectorSelector::reduce(Op op, Lanes vector) {
  while (lane_count(vector.type) > 1)
    vector = binary(op, upper_half(vector), vector.as(half_of(vector.type)));
  return vector;
}

// With AVX, an instruction clears all of the register that it does not write.
VectorSelector::Lanes VectorSelector::zero_padded(Lanes vector) {
  const uint32_t bytes = vector_bytes(vector.type);
  if (bytes >= 8) return emit_unary(bytes == 8 ? kMovq : kMovups, vector.type, vector);
  return emit(kPand, vector, splat(vector.type, -1));
}

// --- Conversions

VectorSelector::Lanes VectorSelector::resize_integers(Type type, Lanes from, bool is_signed) {
  if (lane_bytes(type) == lane_bytes(from.type)) return from.as(type);
  if (lane_bytes(type) < lane_bytes(from.type)) return truncate(type, from);
  const ByLaneSize& choices =
      (is_signed ? kSignExtensions : kZeroExtensions)[std::countr_zero(lane_bytes(from.type))];
  return emit_unary(*instruction_for(type, choices), type, from);
}

VectorSelector::Lanes VectorSelector::truncate(Type type, Lanes from) {
  const uint32_t kept = lane_bytes(type);
  if (const auto instruction = instruction_for(from.type, kTruncations[std::countr_zero(kept)]))
    return emit_store(*instruction, type, from);
  // Each half of the source puts its bytes where the result has them, and zeros elsewhere.
  const uint32_t from_each_half = 16 / lane_bytes(from.type) * kept;
  const Lanes placed =
      emit(kPshufb, from, byte_pattern(from.type, [&](uint32_t byte) -> int64_t {
             const uint32_t place = byte % 16;
             if (place / from_each_half != byte / 16) return -1;
             return place % from_each_half / kept * lane_bytes(from.type) + place % kept;
           }));
  if (vector_bytes(from.type) <= 16) return placed.as(type);
  return emit(kPor, upper_half(placed), placed.as(type)).as(type);
}

VectorSelector::Lanes VectorSelector::convert(Type type, Lanes from) {
  if (!has_floating_lanes(type)) {
    return has_floating_lanes(from.type) ? float_to_integer(type, from)
                                         : resize_integers(type, from, true);
  }
  const bool to_double = lane_bytes(type) == 8;
  if (has_floating_lanes(from.type))
    return emit_unary(to_double ? kCvtps2pd : kCvtpd2ps, type, from);
  if (lane_bytes(from.type) == 8)
    return emit_unary(to_double ? kVcvtqq2pd : kVcvtqq2ps, type, from);
  return emit_unary(to_double ? kCvtdq2pd : kCvtdq2ps, type,
                    resize_integers(with_kind(ValueKind::kInt, type), from, true));
}

// The processor gives the least integer for all that does not fit. Java asks for the greatest if
// the value is positive, and for 0 if it is a NaN.
VectorSelector::Lanes VectorSelector::float_to_integer(Type type, Lanes from) {
  if (lane_bytes(type) == 8 && lane_bytes(from.type) == 4)
    from = convert(with_kind(ValueKind::kDouble, type), from);
  const bool is_double = lane_bytes(from.type) == 8;
  const Lanes number = binary(Op::kAnd, from, compare(Condition::kEqual, from, from));
  if (is_double && lane_bytes(type) < 8) {
    const Lanes clamped =
        emit(kMinpd, number, splat(from.type, std::bit_cast<int64_t>(double{INT32_MAX})));
    return resize_integers(type, emit_unary(kCvttpd2dq, with_kind(ValueKind::kInt, type), clamped),
                           true);
  }
  const Lanes limit = splat(
      from.type, is_double ? std::bit_cast<int64_t>(0x1p63) : std::bit_cast<int32_t>(0x1p31F));
  const Lanes truncated =
      emit_unary(is_double ? kVcvttpd2qq : kCvttps2dq, integer_vector_for(from.type), number);
  return resize_integers(
      type, binary(Op::kXor, truncated, compare(Condition::kGreaterEqual, number, limit)), true);
}

// --- Permutations

// pshufb stays within 16 bytes. So there is one for each table, and one for each with its halves
// exchanged, unless it would give only zeros.
VectorSelector::Lanes VectorSelector::permute_by_constant(const Node& node) {
  const Type type = node.type;
  const Node& indices = *node.input(0);
  if (!indices.is(Op::kVectorConstant) || vector_bytes(type) > 32 || permutation_for(type) ||
      (node.inputs.size() == 3 && two_table_permutation_for(type))) {
    return {};
  }
  const uint32_t size = lane_bytes(type);
  const uint32_t bytes = vector_bytes(type);
  const size_t table_count = node.inputs.size() - 1;
  Lanes result;
  for (uint32_t table = 0; table < table_count; ++table) {
    for (const uint32_t exchange : {0U, 16U}) {
      const auto source_of = [&](uint32_t byte) -> int64_t {
        if (byte >= bytes) return -1;
        const uint64_t lane = indices.lanes[byte / size] & (table_count * lane_count(type) - 1);
        const uint64_t from = lane * size % bytes + byte % size;
        const bool is_here = lane * size / bytes == table && ((from ^ byte) & 16) == exchange;
        return is_here ? static_cast<int64_t>(from % 16) : -1;
      };
      if (std::ranges::all_of(std::views::iota(0U, bytes),
                              [&](uint32_t byte) { return source_of(byte) < 0; })) {
        continue;
      }
      Lanes source = lanes_of(node.input(1 + table));
      if (exchange != 0) source = emit(kVperm2i128, source, source, 0x01);
      const Lanes part = emit(kPshufb, source, byte_pattern(type, source_of));
      result = result ? emit(kPor, result, part) : part;
    }
  }
  return result;
}

VectorSelector::Lanes VectorSelector::permute(Lanes indices, Lanes table) {
  const Type type = table.type;
  const uint32_t size = lane_bytes(type);
  if (const auto instruction = permutation_for(type))
    return emit({*instruction, type, indices, table});

  Lanes bytes = binary(Op::kAnd, indices, lane_count(type) - 1);
  if (size > 1) {
    bytes =
        emit(kPshufb, shift(Op::kShl, bytes, std::countr_zero(size)),
             byte_pattern(type, [&](uint32_t byte) -> int64_t { return byte % 16 / size * size; }));
    bytes = emit(kPor, bytes,
                 byte_pattern(type, [&](uint32_t byte) -> int64_t { return byte % size; }));
  }
  if (vector_bytes(type) <= 16) return emit(kPshufb, table, bytes);
  // pshufb stays within 16 bytes, so each half of the table is copied to both.
  const auto look_up = [&](uint8_t halves) {
    return emit(kPshufb, emit(kVperm2i128, table, table, halves), bytes);
  };
  bytes = bytes.as(with_lanes_of(ValueKind::kByte, type));
  return blend(compare(Condition::kGreater, bytes, splat(bytes.type, 15)), look_up(0x11),
               look_up(0x00));
}

VectorSelector::Lanes VectorSelector::permute(Lanes indices, Lanes first, Lanes second) {
  const Type type = first.type;
  if (const auto instruction = two_table_permutation_for(type))
    return emit(
        {.op = *instruction, .type = type, .left = first, .right = second, .accumulator = indices});
  const Lanes is_in_first = compare(Condition::kEqual, binary(Op::kAnd, indices, lane_count(type)),
                                    splat(indices.type, 0));
  return blend(is_in_first, permute(indices, first), permute(indices, second));
}

}  // namespace bromo::optimizer::machine
