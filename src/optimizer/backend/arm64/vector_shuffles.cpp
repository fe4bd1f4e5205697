// Selects what moves data between lanes: broadcasts, reductions, conversions and permutations.
#include <ranges>

#include "optimizer/backend/arm64/vector_selector.h"

namespace bromo::optimizer::machine {

using enum arm64::VectorOp;

namespace {

std::optional<arm64::VectorOp> instruction_across_lanes(Op op) {
  switch (op) {
    case Op::kAdd: return kAddv;
    case Op::kMin: return kSminv;
    case Op::kMax: return kSmaxv;
    case Op::kUnsignedMin: return kUminv;
    case Op::kUnsignedMax: return kUmaxv;
    default: return std::nullopt;
  }
}

}  // namespace

// --- Between scalars and vectors

VectorSelector::Lanes VectorSelector::broadcast(Type type, Lanes scalar) {
  return emit({is_floating(scalar.type) ? kDupLane : kDupGeneral, lane_size(type), type, scalar});
}

VectorSelector::Lanes VectorSelector::extract(Lanes vector, uint32_t lane) {
  if (has_floating_lanes(vector.type)) return lane == 0 ? vector : emit_by(kDupLane, vector, lane);
  const Size size = lane_size(vector.type);
  return emit({std::array{kSmov, kSmov, kUmov, kUmovLong}[raw(size)],
               size,
               lane_type(vector.type),
               vector,
               {},
               {},
               lane});
}

// The result is in the first lane.
VectorSelector::Lanes VectorSelector::reduce(Op op, Lanes vector) {
  const auto across = instruction_across_lanes(op);
  if (across && vector_bytes(vector.type) == 16 && lane_bytes(vector.type) < 8 &&
      !has_floating_lanes(vector.type)) {
    return emit(*across, vector);
  }
  for (uint32_t half = vector_bytes(vector.type) / 2; half >= lane_bytes(vector.type); half /= 2)
    vector = binary(op, vector, emit({kExt, Size::k8, vector.type, vector, vector, {}, half}));
  return vector;
}

// --- Conversions. An instruction doubles or halves the width of the lanes.

VectorSelector::Lanes VectorSelector::resize_integers(Type type, Lanes from, bool is_signed) {
  uint8_t size = raw(lane_size(from.type));
  while (size < raw(lane_size(type)))
    from = emit({is_signed ? kSshll : kUshll, Size{size++}, type, from});
  while (size > raw(lane_size(type))) from = emit({kXtn, Size{--size}, type, from});
  return from.as(type);
}

// Lanes of shorts hold binary16.
VectorSelector::Lanes VectorSelector::resize_floats(Type type, Lanes from) {
  if (lane_bytes(type) == lane_bytes(from.type)) return from;
  const bool widens = lane_bytes(type) > lane_bytes(from.type);
  return emit({widens ? kFcvtl : kFcvtn, lane_size(widens ? from.type : type), type, from});
}

// The conversion to integers saturates and makes 0 of a NaN, as Java's does.
VectorSelector::Lanes VectorSelector::convert(Type type, Lanes from) {
  if (has_floating_lanes(type)) {
    if (has_floating_lanes(from.type)) return resize_floats(type, from);
    return emit(kScvtf, resize_integers(integer_vector_for(type), from, true));
  }
  if (has_floating_lanes(from.type)) {
    if (lane_bytes(type) == 8) from = resize_floats(with_kind(ValueKind::kDouble, type), from);
    from = emit(kFcvtzs, from).as(integer_vector_for(from.type));
    if (lane_bytes(from.type) == 8 && lane_bytes(type) < 8)
      from = emit({kSqxtn, Size::k32, with_kind(ValueKind::kInt, type), from});
  }
  return resize_integers(type, from, true);
}

// --- Permutations

// A lookup in two tables would need them in consecutive registers. So the second lookup fills in
// what the first has left out, unless both tables fit into one register.
VectorSelector::Lanes VectorSelector::permute(const Node& node) {
  if (const Lanes interleaved = try_interleaving(node)) return interleaved;
  const Type type = node.type;
  const bool has_two_tables = node.inputs.size() == 3;
  const Node* indices = node.input(0);
  const uint32_t lanes = lane_count(type) * (has_two_tables ? 2 : 1);
  const Lanes control = byte_indices(indices, lanes);
  const Lanes first = lanes_of(node.input(1));
  if (!has_two_tables) return emit(kTbl, first, control);
  const Lanes second = lanes_of(node.input(2));
  if (const uint32_t bytes = vector_bytes(type); bytes < 16) {
    const Size whole{static_cast<uint8_t>(std::countr_zero(bytes))};
    return emit(kTbl, emit({kZip1, whole, type, first, second}), control);
  }
  const Lanes in_second = indices->is(Op::kVectorConstant)
                              ? byte_indices(indices, lanes, 16)
                              : emit(kEor, control, splat(control.type, 16));
  return emit({kTbx, Size::k8, type, second, in_second, emit(kTbl, first, control)});
}

// For constant indices that take lanes from two tables in turn, or every other lane.
VectorSelector::Lanes VectorSelector::try_interleaving(const Node& node) {
  const Node& indices = *node.input(0);
  if (!indices.is(Op::kVectorConstant) || node.inputs.size() != 3 || vector_bytes(node.type) != 16)
    return {};
  const uint32_t count = lane_count(node.type);
  const auto source_of = [&](VectorOp op, uint32_t lane) -> uint64_t {
    if (op == kUzp1 || op == kUzp2) return 2 * lane + (op == kUzp2 ? 1 : 0);
    return lane % 2 * count + lane / 2 + (op == kZip2 ? count / 2 : 0);
  };
  for (const VectorOp op : {kUzp1, kUzp2, kZip1, kZip2}) {
    const auto matches = [&](uint32_t lane) {
      return static_cast<uint64_t>(indices.lanes[lane]) % (uint64_t{2} * count) ==
             source_of(op, lane);
    };
    if (std::ranges::all_of(std::views::iota(0U, count), matches))
      return emit(op, lanes_of(node.input(1)), lanes_of(node.input(2)));
  }
  return {};
}

// The place of each byte of the result, in tables of so many lanes together. Constant places may
// have some bits flipped.
VectorSelector::Lanes VectorSelector::byte_indices(const Node* indices, uint32_t lanes,
                                                   uint32_t flipped) {
  const Type type = indices->type;
  const uint32_t size = lane_bytes(type);
  if (indices->is(Op::kVectorConstant)) {
    return byte_pattern(type, [&](uint32_t byte) -> int64_t {
      if (byte >= vector_bytes(type)) return -1;
      return ((indices->lanes[byte / size] & (lanes - 1)) * size + byte % size) ^ flipped;
    });
  }
  const Type bytes = with_lanes_of(ValueKind::kByte, type);
  const Lanes in_range = emit(kAnd, lanes_of(indices), splat(type, lanes - 1)).as(bytes);
  if (size == 1) return in_range;
  const Lanes spread =
      emit(kTbl, in_range,
           byte_pattern(type, [&](uint32_t byte) -> int64_t { return byte / size * size; }));
  return emit({kMla, Size::k8, bytes, spread, splat(bytes, size),
               byte_pattern(type, [&](uint32_t byte) -> int64_t { return byte % size; })});
}

}  // namespace bromo::optimizer::machine
