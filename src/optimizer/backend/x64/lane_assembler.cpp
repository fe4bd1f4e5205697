// Vector instructions: SSE4.2, AVX2 or AVX-512, as the width requires.
#include "optimizer/backend/emission/lane_assembler.h"

#include <bit>
#include <optional>

#include "optimizer/backend/x64/instruction.h"

namespace bromo::optimizer {
namespace {

using x64::VectorOp;
using x64::VectorShift;
using enum x64::VectorOp;
using enum x64::VectorLength;

// The choices are for lanes of 1, 2, 4 and 8 bytes.
template <typename Instruction>
std::optional<Instruction> by_lane(uint32_t lane_bytes,
                                   std::initializer_list<std::optional<Instruction>> choices) {
  return choices.begin()[std::countr_zero(lane_bytes)];
}

std::optional<VectorOp> binary_instruction(Op op, Type type, uint32_t lane_bytes) {
  const auto pick = [&](std::initializer_list<std::optional<VectorOp>> choices) {
    return by_lane(lane_bytes, choices);
  };
  const bool floating = is_floating(type);
  switch (op) {
    case Op::kAdd:
      return floating ? pick({{}, {}, kAddps, kAddpd}) : pick({kPaddb, kPaddw, kPaddd, kPaddq});
    case Op::kSub:
      return floating ? pick({{}, {}, kSubps, kSubpd}) : pick({kPsubb, kPsubw, kPsubd, kPsubq});
    case Op::kMul:
      return floating ? pick({{}, {}, kMulps, kMulpd}) : pick({{}, kPmullw, kPmulld, {}});
    case Op::kDiv: return floating ? pick({{}, {}, kDivps, kDivpd}) : std::nullopt;
    case Op::kMin: return floating ? std::nullopt : pick({{}, {}, kPminsd, {}});
    case Op::kMax: return floating ? std::nullopt : pick({{}, {}, kPmaxsd, {}});
    case Op::kAnd: return kPand;
    case Op::kOr: return kPor;
    case Op::kXor: return kPxor;
    default: return std::nullopt;
  }
}

std::optional<VectorShift> shift_instruction(Op op, uint32_t lane_bytes) {
  using enum VectorShift;
  switch (op) {
    case Op::kShl: return by_lane<VectorShift>(lane_bytes, {{}, kPsllw, kPslld, kPsllq});
    case Op::kShr: return by_lane<VectorShift>(lane_bytes, {{}, kPsraw, kPsrad, {}});
    case Op::kUshr: return by_lane<VectorShift>(lane_bytes, {{}, kPsrlw, kPsrld, kPsrlq});
    default: return std::nullopt;
  }
}

VectorOp load_instruction(ValueKind kind, uint32_t lane_bytes) {
  if (size_in_bytes(kind) == lane_bytes) return kMovdqu;
  if (lane_bytes == 2) return kind == ValueKind::kByte ? kPmovsxbw : kPmovzxbw;
  if (size_in_bytes(kind) == 1) return kind == ValueKind::kByte ? kPmovsxbd : kPmovzxbd;
  return kind == ValueKind::kShort ? kPmovsxwd : kPmovzxwd;
}

}  // namespace

bool can_vectorize(const VectorStep& step, const VectorProgram& program) {
  const bool is_half = step.bytes < program.lane_bytes;
  const bool is_whole_element =
      size_in_bytes(step.kind == ValueKind::kVoid ? ValueKind::kInt : step.kind) == step.bytes;
  switch (step.op) {
    case Op::kConstant:
    case Op::kParameter:
    case Op::kNarrow:
    case Op::kBitCast:
    case Op::kZeroExtend:
    case Op::kSqrt:
    case Op::kAbs:
    case Op::kRound:
    case Op::kNeg:
    case Op::kFma: return true;
    case Op::kPhi: return step.bytes == 4;
    case Op::kLoad: return !is_half || is_whole_element || program.vector_bytes >= 32;
    case Op::kStore: return !is_half || is_whole_element;
    case Op::kMin:
    case Op::kMax: return step.bytes >= 4;
    case Op::kMul:
    case Op::kShr: return step.bytes >= 2;
    case Op::kSelect:
      return !is_unsigned(step.condition) && is_wide(step.operand_type) == is_wide(step.type);
    // AVX2 cannot convert between longs and floating point.
    case Op::kConvert:
      return step.type == Type::kInt
                 ? step.operand_type != Type::kDouble
                 : step.operand_type == Type::kInt ||
                       (is_floating(step.type) && is_floating(step.operand_type));
    default:
      return binary_instruction(step.op, step.type, step.bytes) ||
             shift_instruction(step.op, step.bytes);
  }
}

namespace machine {
namespace {

class X64LaneAssembler final : public LaneAssembler {
 public:
  X64LaneAssembler(Masm& masm, const VectorProgram& program)
      : assembler_{masm.native_assembler()},
        widest_lane_{program.lane_bytes},
        vector_bytes_{program.vector_bytes} {}

 private:
  // --- One instruction, in either encoding

  void copy(Vector to, Vector from) {
    if (to != from) apply(kMovdqa, to, from);
  }

  void apply(VectorOp op, Vector reg, AnyOperand other) {
    is_wide_ ? assembler_.avx(op, length_, reg, other) : assembler_.sse(op, reg, other);
  }

  // `to` is not `right`, unless it is `left` too.
  void apply(VectorOp op, Vector to, Vector left, Vector right, uint8_t immediate = 0) {
    const bool is_unary = x64::VectorEncoding::of(op).has(x64::VectorEncoding::kUnary);
    if (is_wide_ && is_unary) return assembler_.avx(op, length_, to, AnyOperand{right}, immediate);
    if (is_wide_) return assembler_.avx(op, length_, to, left, right, immediate);
    copy(to, left);
    assembler_.sse(op, to, right, immediate);
  }

  void apply(VectorShift op, Vector to, Vector from, int64_t count) {
    if (is_wide_) return assembler_.avx(op, length_, to, from, static_cast<uint8_t>(count));
    copy(to, from);
    assembler_.sse(op, to, static_cast<uint8_t>(count));
  }

  // Works on the low 16 bytes.
  void apply_short(VectorOp op, Vector reg, AnyOperand other) {
    is_wide_ ? assembler_.avx(op, k128, reg, other) : assembler_.sse(op, reg, other);
  }

  // Sets all the bits of the lanes that a comparison finds true.
  void apply_test(VectorOp op, uint32_t bytes, Vector to, Vector left, Vector right,
                  uint8_t predicate = 0) {
    constexpr Vector kMask = x64::xmm1;
    apply(op, has_masks_ ? kMask : to, left, right, predicate);
    if (has_masks_) apply(bytes == 8 ? kVpmovm2q : kVpmovm2d, to, kMask);
  }

  void finish() override {
    if (is_wide_) assembler_.vzeroupper();
  }

  // --- Moving values

  void broadcast(uint32_t bytes, Vector to, Vector from) override {
    if (is_wide_) {
      return apply(
          *by_lane<VectorOp>(bytes, {kVpbroadcastb, kVpbroadcastw, kVpbroadcastd, kVpbroadcastq}),
          to, from);
    }
    copy(to, from);
    for (; bytes < vector_bytes_; bytes *= 2) {
      apply(*by_lane<VectorOp>(bytes, {kPunpcklbw, kPunpcklwd, kPunpckldq, kPunpcklqdq}), to, to,
            to);
    }
  }

  void broadcast(uint32_t bytes, Vector to, Register from) override {
    apply_short(kMovqFromInteger, to, from);
    broadcast(bytes, to, to);
  }

  void add_lane_numbers(Vector to, Register temp) override {
    assembler_.mov(Size::k64, temp, Immediate{0x0706050403020100});
    apply_short(kMovqFromInteger, kTemp, temp);
    if (has_masks_) {
      assembler_.mov(Size::k64, temp, Immediate{0x0F0E0D0C0B0A0908});
      assembler_.avx(kPinsrq, k128, kTemp, kTemp, temp, 1);
    }
    apply(kPmovzxbd, kTemp, kTemp);
    apply(kPaddd, to, to, kTemp);
  }

  uint32_t load(const VectorStep& step, Vector to, Memory from) override {
    const uint32_t access = assembler_.offset();
    const VectorOp op = load_instruction(step.kind, step.bytes);
    if (step.bytes == widest_lane_) {
      apply(op, to, from);
    } else {
      has_masks_ ? assembler_.avx(op, k256, to, from)
                 : apply_short(is_wide_ ? op : kMovq, to, from);
    }
    return access;
  }

  uint32_t store(const VectorStep& step, Memory to, Vector value) override {
    const uint32_t bytes = size_in_bytes(step.kind);
    if (bytes < step.bytes && !has_masks_) value = pack(step.bytes, value, bytes);
    const uint32_t access = assembler_.offset();
    const uint32_t stored = vector_bytes_ / widest_lane_ * bytes;
    if (bytes == widest_lane_) {
      apply(kMovdquStore, value, to);
    } else if (!has_masks_) {
      apply_short(stored == 16 ? kMovdquStore : stored == 8 ? kMovqStore : kMovdStore, value, to);
    } else if (bytes == step.bytes) {
      assembler_.avx(kMovdquStore, k256, value, to);
    } else {
      apply(step.bytes == 2 ? kVpmovwbStore
            : bytes == 1    ? kVpmovdbStore
                            : kVpmovdwStore,
            value, to);
    }
    return access;
  }

  // Returns a vector that starts with the low `kept_bytes` of each lane.
  Vector pack(uint32_t bytes, Vector value, uint32_t kept_bytes) {
    // Packing saturates, so the lanes must fit first.
    narrow(bytes, kTemp, value, kept_bytes, true);
    if (is_wide_) assembler_.avx(kVextracti128Store, k256, kTemp, kOtherTemp, 1);
    apply(bytes == 4 ? kPackssdw : kPacksswb, kTemp, kTemp, is_wide_ ? kOtherTemp : kTemp);
    if (kept_bytes * 4 == bytes) apply(kPacksswb, kTemp, kTemp, kTemp);
    return kTemp;
  }

  // --- Arithmetic

  void compute(const VectorStep& step, Vector to, const std::array<Vector, 4>& operands) override {
    const Vector value = operands[0];
    const uint32_t bytes = step.bytes;
    const bool is_double = bytes == 8;
    switch (step.op) {
      case Op::kShl:
      case Op::kShr:
      case Op::kUshr: return shift(step.op, bytes, to, value, step.number);
      case Op::kNarrow:
        return narrow(bytes, to, value, size_in_bytes(step.kind), step.kind != ValueKind::kChar);
      case Op::kBitCast: return copy(to, value);
      case Op::kZeroExtend: return apply(kPmovzxdq, to, value);
      case Op::kConvert: return convert(step, to, value);
      case Op::kSqrt: return apply(is_double ? kSqrtpd : kSqrtps, to, value);
      case Op::kRound:
        return apply(is_double ? kRoundpd : kRoundps, to, to, value,
                     raw(rounding_of(static_cast<Rounding>(step.number))));
      case Op::kAbs:
        shift(Op::kShl, bytes, to, value, 1);
        return shift(Op::kUshr, bytes, to, to, 1);
      case Op::kNeg: return negate(step, to, value);
      case Op::kFma:
        copy(to, operands[2]);
        return assembler_.avx(is_double ? kVfmadd231pd : kVfmadd231ps, length_, to, value,
                              operands[1]);
      case Op::kSelect:
        compare(step.condition, step.operand_type, value, operands[1]);
        return blend(to, operands[2], operands[3]);
      default: return binary(step.op, step.type, bytes, to, value, operands[1]);
    }
  }

  void binary(Op op, Type type, uint32_t bytes, Vector to, Vector left, Vector right) override {
    if (const auto instruction = binary_instruction(op, type, bytes))
      return apply(*instruction, to, left, right);
    if (op == Op::kMul)
      return has_masks_ ? apply(kVpmullq, to, left, right) : multiply_longs(to, left, right);
    if (is_floating(type)) return float_extremum(op, type, to, left, right);
    op == Op::kMin ? compare(Condition::kLess, type, right, left)
                   : compare(Condition::kLess, type, left, right);
    blend(to, right, left);
  }

  void shift(Op op, uint32_t bytes, Vector to, Vector from, int64_t count) {
    if (const auto instruction = shift_instruction(op, bytes))
      return apply(*instruction, to, from, count);
    apply(kPxor, kTemp, kTemp, kTemp);
    apply_test(kPcmpgtq, bytes, kTemp, kTemp, from);
    apply(VectorShift::kPsllq, kTemp, kTemp, 64 - count);
    apply(VectorShift::kPsrlq, to, from, count);
    apply(kPor, to, to, kTemp);
  }

  void narrow(uint32_t bytes, Vector to, Vector value, uint32_t kept_bytes, bool is_signed) {
    if (kept_bytes >= bytes) return copy(to, value);
    const uint32_t dropped_bits = 8 * (bytes - kept_bytes);
    shift(Op::kShl, bytes, to, value, dropped_bits);
    shift(is_signed ? Op::kShr : Op::kUshr, bytes, to, to, dropped_bits);
  }

  void negate(const VectorStep& step, Vector to, Vector value) {
    const bool floating = is_floating(step.type);
    floating ? apply_test(kPcmpeqd, sizeof(int32_t), to, value, value)
             : apply(kPxor, to, value, value);
    if (floating) shift(Op::kShl, step.bytes, to, to, 8 * step.bytes - 1);
    binary(floating ? Op::kXor : Op::kSub, step.type, step.bytes, to, to, value);
  }

  void multiply_longs(Vector to, Vector left, Vector right) {
    apply(VectorShift::kPsrlq, kTemp, left, 32);
    apply(kPmuludq, kTemp, kTemp, right);
    apply(VectorShift::kPsrlq, kOtherTemp, right, 32);
    apply(kPmuludq, kOtherTemp, kOtherTemp, left);
    apply(kPaddq, kTemp, kTemp, kOtherTemp);
    apply(VectorShift::kPsllq, kTemp, kTemp, 32);
    apply(kPmuludq, to, left, right);
    apply(kPaddq, to, to, kTemp);
  }

  // For a NaN, or zeros of either sign, the instruction gives its second operand. The bits of both
  // orders together are then a NaN or -0, and subtracting those that differ turns that into +0.
  void float_extremum(Op op, Type type, Vector to, Vector left, Vector right) {
    const bool is_double = type == Type::kDouble;
    const VectorOp instruction =
        op == Op::kMin ? (is_double ? kMinpd : kMinps) : (is_double ? kMaxpd : kMaxps);
    apply(instruction, kTemp, left, right);
    apply(instruction, kOtherTemp, right, left);
    apply(kOrps, to, kTemp, kOtherTemp);
    if (op == Op::kMin) return;
    apply(kXorps, kTemp, kTemp, kOtherTemp);
    apply(is_double ? kSubpd : kSubps, to, to, kTemp);
  }

  // Sets all the bits of kTemp in the lanes where the condition holds.
  void compare(Condition condition, Type type, Vector left, Vector right) {
    const bool wide = is_wide(type);
    const uint32_t bytes = wide ? 8 : 4;
    if (is_floating(type)) {
      const uint8_t predicate = condition == Condition::kEqual  ? 0
                                : condition == Condition::kLess ? 1
                                                                : 2;
      apply_test(wide ? kCmppd : kCmpps, bytes, kTemp, left, right, predicate);
    } else if (condition == Condition::kEqual) {
      apply_test(wide ? kPcmpeqq : kPcmpeqd, bytes, kTemp, left, right);
    } else {
      apply_test(wide ? kPcmpgtq : kPcmpgtd, bytes, kTemp, right, left);
    }
  }

  // Chooses each lane by kTemp. `to` may be `if_clear`.
  void blend(Vector to, Vector if_set, Vector if_clear) {
    apply(kPxor, kOtherTemp, if_set, if_clear);
    apply(kPand, kOtherTemp, kOtherTemp, kTemp);
    apply(kPxor, to, if_clear, kOtherTemp);
  }

  void convert(const VectorStep& step, Vector to, Vector value) {
    constexpr uint8_t kEvenElements = 0b1000;
    const bool is_from_int = step.operand_type == Type::kInt;
    switch (step.type) {
      case Type::kLong: return apply(kPmovsxdq, to, value);
      case Type::kFloat: return apply(is_from_int ? kCvtdq2ps : kCvtpd2ps, to, value);
      case Type::kDouble: return apply(is_from_int ? kCvtdq2pd : kCvtps2pd, to, value);
      default:
        if (step.operand_type == Type::kFloat) return float_to_int(to, value);
        if (has_masks_) return apply(kVpmovqdStore, value, to);
        apply(kPshufd, to, to, value, kEvenElements);
        if (is_wide_) apply(kVpermq, to, to, to, kEvenElements);
    }
  }

  // The processor gives INT32_MIN for what does not fit. kConvert asks for INT32_MAX if it is
  // positive, and 0 for a NaN.
  void float_to_int(Vector to, Vector value) {
    constexpr uint8_t kOrdered = 7;
    apply(kCvttps2dq, to, value);
    apply(kPandn, kTemp, value, to);
    apply(VectorShift::kPsrad, kTemp, kTemp, 31);
    apply(kPxor, to, to, kTemp);
    apply_test(kCmpps, sizeof(float), kTemp, value, value, kOrdered);
    apply(kPand, to, to, kTemp);
  }

  void combine_lanes(Op op, Type type, Vector values, Vector spare) override {
    for (uint32_t half = vector_bytes_ / 2; half >= widest_lane_; half /= 2) {
      if (half == 32) {
        assembler_.avx(kVextracti64x4Store, k512, values, spare, 1);
      } else if (half == 16) {
        assembler_.avx(kVextracti128Store, k256, values, spare, 1);
      } else {
        apply(VectorShift::kPsrldq, spare, values, half);
      }
      binary(op, type, widest_lane_, values, values, spare);
    }
  }

  x64::Assembler& assembler_;
  const uint32_t widest_lane_;
  const uint32_t vector_bytes_;
  const bool is_wide_ = vector_bytes_ >= 32;
  const bool has_masks_ = vector_bytes_ == 64;
  const x64::VectorLength length_ = static_cast<x64::VectorLength>(vector_bytes_ / 32);
};

}  // namespace

std::unique_ptr<LaneAssembler> LaneAssembler::make(Masm& masm, const VectorProgram& program) {
  return std::make_unique<X64LaneAssembler>(masm, program);
}

}  // namespace machine
}  // namespace bromo::optimizer
