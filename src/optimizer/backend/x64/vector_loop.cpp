// Emits a VectorProgram with AVX2, or else SSE4.2. Step n lives in vector register n + 3, and rax
// counts the elements done.
#include "optimizer/backend/x64/vector_loop.h"

#include <bit>
#include <optional>

#include "optimizer/ir/vector_program.h"
#include "target/target_description.h"
#include "target/x64/calling_convention.h"

namespace bromo::optimizer {
namespace {

using x64::Size;
using x64::VectorOp;
using x64::VectorShift;
using x64::XmmRegister;
using enum x64::VectorOp;
using enum x64::VectorLength;

// The first three hold the floating-point inputs until the loop starts.
constexpr XmmRegister kAccumulator = x64::xmm0;
constexpr XmmRegister kTemp = x64::xmm1;
constexpr XmmRegister kOtherTemp = x64::xmm2;

XmmRegister register_of(size_t step) {
  return static_cast<XmmRegister>(step + VectorProgram::kMaxFloatInputs);
}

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

int64_t identity_of(Op reduction) {
  if (reduction == Op::kMin) return INT32_MAX;
  if (reduction == Op::kMax) return INT32_MIN;
  return reduction == Op::kAnd ? -1 : 0;
}

class VectorLoopEmitter {
 public:
  VectorLoopEmitter(x64::Assembler& masm, const Node& node)
      : masm_{masm}, node_{node}, program_{*node.program}, lane_bytes_{program_.lane_bytes} {}

  void emit() {
    const bool reduces = node_.type != Type::kVoid;
    for (size_t i = 0; i < program_.steps.size(); ++i) prepare(program_.steps[i], register_of(i));
    if (reduces) broadcast_constant(kAccumulator, identity_of(program_.reduction));
    masm_.xor_(Size::k32, x64::rax, x64::rax);

    Label next_batch;
    masm_.bind(next_batch);
    for (size_t i = 0; i < program_.steps.size(); ++i) emit_step(program_.steps[i], register_of(i));
    if (reduces)
      binary(program_.reduction, node_.type, kAccumulator, kAccumulator,
             register_of(program_.reduced));
    masm_.add(Size::k32, x64::rax, x64::Immediate{vector_bytes_ / lane_bytes_});
    masm_.cmp(Size::k32, x64::rax, x64::kArgumentRegisters[0]);
    masm_.jcc(x64::Condition::kLess, next_batch);

    if (reduces) combine_lanes();
    if (is_wide_) masm_.vzeroupper();
    if (reduces) masm_.mov_bits(lane_bytes_ == 8 ? Size::k64 : Size::k32, x64::rax, kAccumulator);
  }

 private:
  // Its position among the inputs that travel in the same kind of register.
  size_t rank_of(int64_t input) const {
    const bool floating = is_floating(node_.input(static_cast<size_t>(input))->type);
    size_t rank = 0;
    for (const Use& other : node_.inputs.first(static_cast<size_t>(input)))
      rank += is_floating(other->type) == floating ? 1 : 0;
    return rank;
  }

  x64::Memory elements(const VectorStep& step) const {
    return {x64::kArgumentRegisters[rank_of(step.number)], x64::rax,
            static_cast<x64::Scale>(size_log2(step.kind))};
  }

  // --- One instruction, in either encoding. `to` is not `right`, unless it is `left` too.

  void copy(XmmRegister to, XmmRegister from) {
    if (to != from) apply(kMovdqa, to, from);
  }
  void apply(VectorOp op, XmmRegister reg, x64::AnyOperand other) {
    is_wide_ ? masm_.avx(op, k256, reg, other) : masm_.sse(op, reg, other);
  }
  void apply(VectorOp op, XmmRegister to, XmmRegister left, XmmRegister right,
             uint8_t immediate = 0) {
    if (is_wide_) return masm_.avx(op, k256, to, left, right, immediate);
    copy(to, left);
    masm_.sse(op, to, right, immediate);
  }
  void apply(VectorShift op, XmmRegister to, XmmRegister from, int64_t count) {
    if (is_wide_) return masm_.avx(op, k256, to, from, static_cast<uint8_t>(count));
    copy(to, from);
    masm_.sse(op, to, static_cast<uint8_t>(count));
  }
  // On the low 16 bytes.
  void apply_short(VectorOp op, XmmRegister reg, x64::AnyOperand other) {
    is_wide_ ? masm_.avx(op, k128, reg, other) : masm_.sse(op, reg, other);
  }

  // --- Steps

  void binary(Op op, Type type, XmmRegister to, XmmRegister left, XmmRegister right) {
    apply(*binary_instruction(op, type, lane_bytes_), to, left, right);
  }
  void shift(Op op, XmmRegister to, XmmRegister from, int64_t count) {
    apply(*shift_instruction(op, lane_bytes_), to, from, count);
  }

  void broadcast(XmmRegister to, XmmRegister from) {
    if (is_wide_) {
      return apply(*by_lane<VectorOp>(lane_bytes_,
                                      {kVpbroadcastb, kVpbroadcastw, kVpbroadcastd, kVpbroadcastq}),
                   to, from);
    }
    copy(to, from);
    for (uint32_t bytes = lane_bytes_; bytes < vector_bytes_; bytes *= 2) {
      apply(*by_lane<VectorOp>(bytes, {kPunpcklbw, kPunpcklwd, kPunpckldq, kPunpcklqdq}), to, to,
            to);
    }
  }
  void broadcast(XmmRegister to, x64::Register from) {
    apply_short(kMovqFromInteger, to, from);
    broadcast(to, to);
  }
  void broadcast_constant(XmmRegister to, int64_t bits) {
    masm_.mov(Size::k64, x64::rax, x64::Immediate{bits});
    broadcast(to, x64::rax);
  }

  void prepare(const VectorStep& step, XmmRegister to) {
    if (step.op == Op::kConstant) {
      broadcast_constant(to, step.number);
    } else if (step.op == Op::kParameter && is_floating(step.type)) {
      broadcast(to, static_cast<XmmRegister>(rank_of(step.number)));
    } else if (step.op == Op::kParameter) {
      broadcast(to, x64::kArgumentRegisters[rank_of(step.number)]);
    }
  }

  void emit_step(const VectorStep& step, XmmRegister to) {
    const XmmRegister value = register_of(step.operands[0]);
    const bool is_double = lane_bytes_ == 8;
    switch (step.op) {
      case Op::kConstant:
      case Op::kParameter: return;
      case Op::kLoad: return apply(load_instruction(step.kind, lane_bytes_), to, elements(step));
      case Op::kStore: return store(step, value);
      case Op::kShl:
      case Op::kShr:
      case Op::kUshr: return shift(step.op, to, value, step.number);
      case Op::kNarrow:
        return narrow(to, value, size_in_bytes(step.kind), step.kind != ValueKind::kChar);
      case Op::kBitCast: return copy(to, value);
      case Op::kSqrt: return apply(is_double ? kSqrtpd : kSqrtps, to, value);
      case Op::kAbs: shift(Op::kShl, to, value, 1); return shift(Op::kUshr, to, to, 1);
      case Op::kNeg: return negate(step.type, to, value);
      case Op::kFma:
        copy(to, register_of(step.operands[2]));
        return masm_.avx(is_double ? kVfmadd231pd : kVfmadd231ps, is_wide_ ? k256 : k128, to, value,
                         register_of(step.operands[1]));
      case Op::kConvert:
        return step.type == Type::kFloat ? apply(kCvtdq2ps, to, value) : float_to_int(to, value);
      default: return binary(step.op, step.type, to, value, register_of(step.operands[1]));
    }
  }

  void narrow(XmmRegister to, XmmRegister value, uint32_t bytes, bool is_signed) {
    if (bytes >= lane_bytes_) return copy(to, value);
    const uint32_t dropped_bits = 8 * (lane_bytes_ - bytes);
    shift(Op::kShl, to, value, dropped_bits);
    shift(is_signed ? Op::kShr : Op::kUshr, to, to, dropped_bits);
  }

  void store(const VectorStep& step, XmmRegister value) {
    const uint32_t bytes = size_in_bytes(step.kind);
    if (bytes == lane_bytes_) return apply(kMovdquStore, value, elements(step));
    // Packing saturates, so the lanes must fit first.
    narrow(kTemp, value, bytes, true);
    if (is_wide_) masm_.avx(kVextracti128Store, k256, kTemp, kOtherTemp, 1);
    apply(lane_bytes_ == 4 ? kPackssdw : kPacksswb, kTemp, kTemp, is_wide_ ? kOtherTemp : kTemp);
    if (bytes * 4 == lane_bytes_) apply(kPacksswb, kTemp, kTemp, kTemp);
    const uint32_t stored = vector_bytes_ / lane_bytes_ * bytes;
    apply_short(stored == 16  ? kMovdquStore
                : stored == 8 ? kMovqStore
                              : kMovdStore,
                kTemp, elements(step));
  }

  void negate(Type type, XmmRegister to, XmmRegister value) {
    apply(is_floating(type) ? kPcmpeqd : kPxor, to, value, value);
    if (is_floating(type)) shift(Op::kShl, to, to, 8 * lane_bytes_ - 1);
    binary(is_floating(type) ? Op::kXor : Op::kSub, type, to, to, value);
  }

  // The processor gives INT32_MIN for what does not fit. Java wants INT32_MAX if it is positive,
  // and 0 for a NaN.
  void float_to_int(XmmRegister to, XmmRegister value) {
    constexpr uint8_t kOrdered = 7;
    apply(kCvttps2dq, to, value);
    apply(kPandn, kTemp, value, to);
    shift(Op::kShr, kTemp, kTemp, 31);
    apply(kPxor, to, to, kTemp);
    apply(kCmpps, kTemp, value, value, kOrdered);
    apply(kPand, to, to, kTemp);
  }

  void combine_lanes() {
    for (uint32_t half = vector_bytes_ / 2; half >= lane_bytes_; half /= 2) {
      if (half == 16) {
        masm_.avx(kVextracti128Store, k256, kAccumulator, kTemp, 1);
      } else {
        apply(VectorShift::kPsrldq, kTemp, kAccumulator, half);
      }
      binary(program_.reduction, node_.type, kAccumulator, kAccumulator, kTemp);
    }
  }

  x64::Assembler& masm_;
  const Node& node_;
  const VectorProgram& program_;
  uint32_t lane_bytes_;
  uint32_t vector_bytes_ = target_description().vector_bytes;
  bool is_wide_ = vector_bytes_ == 32;
};

}  // namespace

bool can_vectorize(const VectorStep& step, uint32_t lane_bytes) {
  switch (step.op) {
    case Op::kConstant:
    case Op::kParameter:
    case Op::kLoad:
    case Op::kStore:
    case Op::kNarrow:
    case Op::kBitCast:
    case Op::kSqrt:
    case Op::kAbs:
    case Op::kNeg:
    case Op::kFma: return true;
    case Op::kConvert: return lane_bytes == 4;
    default:
      return binary_instruction(step.op, step.type, lane_bytes) ||
             shift_instruction(step.op, lane_bytes);
  }
}

void machine::emit_vector_loop(x64::Assembler& masm, const Node& node) {
  VectorLoopEmitter{masm, node}.emit();
}

}  // namespace bromo::optimizer
