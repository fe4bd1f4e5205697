// Masm's moves, integer operations, comparisons and atomics.
//
// The processor keeps every order but that of a store before a later load, and a locked instruction
// keeps that one too. So no MemoryOrder needs an instruction.
#include "target/masm.h"

namespace bromo {

using namespace x64;
using enum Size;

namespace {

constexpr Condition condition_of(Predicate predicate) {
  using enum Condition;
  constexpr Condition kConditions[] = {kEqual,   kNotEqual,   kLess,  kGreaterEqual,
                                       kGreater, kLessEqual,  kBelow, kAboveEqual,
                                       kAbove,   kBelowEqual, kZero,  kNotZero};
  return kConditions[raw(predicate)];
}

constexpr AluOp alu_op_of(BinaryOp op) {
  constexpr AluOp kOps[] = {AluOp::kAdd, AluOp::kSub, AluOp::kAnd, AluOp::kOr, AluOp::kXor};
  return kOps[raw(op)];
}

constexpr ShiftOp shift_op_of(ShiftKind kind) {
  constexpr ShiftOp kOps[] = {ShiftOp::kShl, ShiftOp::kShr, ShiftOp::kSar, ShiftOp::kRol};
  return kOps[raw(kind)];
}

// Makes the first operand of a two-address instruction.
void copy(Assembler& assembler, Size size, Register to, Register from) {
  if (to != from) assembler.mov(size, to, from);
}

Condition compare(Assembler& assembler, Predicate predicate, Size size, Operand left,
                  const Source& right) {
  if (predicate == Predicate::kAllClear || predicate == Predicate::kAnySet) {
    assembler.test_bits(size, left, right);
  } else {
    assembler.compare(size, left, right);
  }
  return condition_of(predicate);
}

void materialize(Assembler& assembler, Condition condition, Register to) {
  assembler.setcc(condition, to);
  assembler.movzx(to, k8, to);
}

}  // namespace

// --- Moves

void Masm::move(Size size, Register to, const Source& from) {
  if (from.is_zero()) return assembler_.xor_(k32, to, to);
  if (from.is_immediate()) {
    BROMO_ASSERT(size >= k32);
    return assembler_.mov(size, to, from.immediate());
  }
  if (size != k64 || !from.is(to)) assembler_.movzx(to, size, from.operand());
}

uint32_t Masm::sign_extend(Size size, Register to, Size from_size, Operand from, MemoryOrder) {
  const uint32_t access = offset();
  assembler_.movsx(size, to, from_size, from);
  return access;
}

void Masm::swap(Register first, Register second) { assembler_.xchg(k64, first, second); }

uint32_t Masm::load(Size size, Register to, Memory from, MemoryOrder) {
  const uint32_t access = offset();
  assembler_.movzx(to, size, from);
  return access;
}

uint32_t Masm::store(Size size, Memory to, const Source& from, MemoryOrder order) {
  BROMO_ASSERT(!to.is_below_stack());
  const uint32_t access = offset();
  if (from.is_register()) {
    assembler_.mov(size, to, from.reg());
  } else if (from.is_immediate() && (size != k64 || fits_int32(from.immediate().value))) {
    assembler_.mov(size, to, from.immediate());
  } else {
    BROMO_ASSERT(!to.uses(kScratch));
    move(size, kScratch, from);
    return store(size, to, kScratch, order);
  }
  return access;
}

void Masm::load_address(Size size, Register to, Memory address) {
  assembler_.lea(size, to, address);
}

void Masm::prefetch(Memory address) { assembler_.prefetch(Prefetch::kLevel2, address); }

// The instruction is slow to start, even with nothing to copy.
void Masm::copy_bytes(const Source& to, const Source& from, const Source& count) {
  Label done;
  move(k64, rcx, count);
  branch_if_zero(k64, rcx, done, Distance::kShort);
  move(k64, rsi, from);
  move(k64, rdi, to);
  assembler_.rep_movs(k8);
  bind(done);
}

// --- Integers

void Masm::binary(BinaryOp op, Size size, Register to, Register left, const Source& right) {
  if (op == BinaryOp::kMultiply && right.is_immediate()) {
    return assembler_.imul(size, to, left, static_cast<int32_t>(right.immediate().value));
  }
  if (to != left) {
    if (op == BinaryOp::kAdd && right.is_immediate()) {
      const Memory sum{left, static_cast<int32_t>(right.immediate().value)};
      return assembler_.lea(size, to, sum.relocated(right.immediate().relocation));
    }
    if (right.uses(to)) {
      if (!right.is(to)) move(size, to, right);
      if (op != BinaryOp::kSubtract) return binary(op, size, to, to, left);
      assembler_.neg(size, to);
      return assembler_.add(size, to, left);
    }
    assembler_.mov(size, to, left);
  }
  if (op == BinaryOp::kMultiply) return assembler_.imul(size, to, right.operand());
  assembler_.combine(alu_op_of(op), size, to, right);
}

void Masm::update(BinaryOp op, Size size, Memory left, const Source& right) {
  BROMO_ASSERT(op != BinaryOp::kMultiply);
  assembler_.combine(alu_op_of(op), size, left, right);
}

void Masm::increment(Size size, Operand value) { assembler_.inc(size, value); }

void Masm::negate(Size size, Register to, Register from) {
  copy(assembler_, size, to, from);
  assembler_.neg(size, to);
}

void Masm::flip_bit(Size size, Register to, Register from, uint8_t index) {
  copy(assembler_, size, to, from);
  assembler_.bit(BitOp::kComplement, size, to, index);
}

void Masm::reverse_bytes(Size size, Register to, Register from) {
  if (to != from) move(size, to, from);
  if (size == k16) return assembler_.rol(k16, to, 8);
  assembler_.bswap(size, to);
}

void Masm::shift(ShiftKind kind, Size size, Register to, Register from, uint8_t count) {
  copy(assembler_, size, to, from);
  assembler_.shift(shift_op_of(kind), size, to, count & (size == k32 ? 31 : 63));
}

void Masm::shift_by_register(ShiftKind kind, Size size, Register to, Register from) {
  BROMO_ASSERT(to != kShiftCountRegister);
  copy(assembler_, size, to, from);
  assembler_.shift_by_cl(shift_op_of(kind), size, to);
}

void Masm::divide(Size size, Register divisor) {
  BROMO_ASSERT(divisor != rax && divisor != rdx);
  assembler_.sign_extend_rax(size);
  assembler_.idiv(size, divisor);
}

// --- Comparisons

void Masm::branch(Predicate predicate, Size size, Operand left, const Source& right, Label& target,
                  Distance distance) {
  assembler_.jcc(compare(assembler_, predicate, size, left, right), target, distance);
}

void Masm::branch(Predicate predicate, Size size, Operand left, const Source& right,
                  Address target) {
  assembler_.jcc(compare(assembler_, predicate, size, left, right), target);
}

void Masm::branch_if_bit_set(Register bits, Register index, Label& target) {
  assembler_.bt(k64, bits, index);
  assembler_.jcc(Condition::kCarry, target);
}

void Masm::decrement_and_branch(Predicate predicate, Size size, Operand counter, Label& target,
                                Distance distance) {
  Condition condition = condition_of(predicate);
  // The result counts as it is after wrapping.
  if (predicate == Predicate::kLess) condition = Condition::kSign;
  if (predicate == Predicate::kGreaterEqual) condition = Condition::kNotSign;
  assembler_.sub(size, counter, 1);
  assembler_.jcc(condition, target, distance);
}

void Masm::count_down_and_load(Memory counter, Register to, Memory word) {
  assembler_.dec(k32, counter);
  assembler_.cmov(Condition::kNotSign, k64, to, word);
}

void Masm::set_if(Predicate predicate, Size size, Operand left, const Source& right, Register to) {
  materialize(assembler_, compare(assembler_, predicate, size, left, right), to);
}

void Masm::move_if(Predicate predicate, Size size, Operand left, const Source& right,
                   Size moved_size, Register to, Operand from) {
  assembler_.cmov(compare(assembler_, predicate, size, left, right), moved_size, to, from);
}

void Masm::compare_three_way(Size size, Register to, Operand left, const Source& right) {
  assembler_.setcc(compare(assembler_, Predicate::kGreater, size, left, right), to);
  assembler_.setcc(Condition::kLess, kScratch);
  assembler_.sub(k8, to, kScratch);
  assembler_.movsx(k32, to, k8, to);
}

// --- Atomics and fences

uint32_t Masm::compare_and_exchange(Size size, Memory at, Register value, MemoryOrder) {
  const uint32_t access = offset();
  assembler_.lock_cmpxchg(size, at, value);
  return access;
}

void Masm::compare_and_exchange(Size size, Memory at, Register value, MemoryOrder, Label& failed,
                                Distance distance) {
  assembler_.lock_cmpxchg(size, at, value);
  assembler_.jcc(Condition::kNotEqual, failed, distance);
}

uint32_t Masm::compare_and_set(Size size, Memory at, Register value, MemoryOrder) {
  const uint32_t access = offset();
  assembler_.lock_cmpxchg(size, at, value);
  materialize(assembler_, Condition::kEqual, kExpectedRegister);
  return access;
}

uint32_t Masm::exchange(Size size, Memory at, Register value, MemoryOrder) {
  const uint32_t access = offset();
  assembler_.xchg(size, at, value);
  return access;
}

uint32_t Masm::fetch_and_add(Size size, Memory at, Register value, MemoryOrder) {
  const uint32_t access = offset();
  assembler_.lock_xadd(size, at, value);
  return access;
}

void Masm::spin_hint() { assembler_.pause(); }

void Masm::fence(Fence fence) {
  if (fence != Fence::kFull) return;
  // Cheaper than mfence. The word is far enough below the stack pointer not to be in use.
  constexpr int32_t kIdleWord = -64;
  assembler_.lock();
  assembler_.add(k32, Memory{rsp, kIdleWord}, 0);
}

}  // namespace bromo
