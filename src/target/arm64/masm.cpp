// Masm's moves, integer operations and comparisons.
#include "target/masm.h"

#include <algorithm>
#include <bit>

namespace bromo {

using namespace arm64;
using enum Predicate;
using enum Size;

namespace {

constexpr Condition condition_of(Predicate predicate) {
  using C = Condition;
  constexpr C kConditions[] = {C::kEqual,   C::kNotEqual,   C::kLess,  C::kGreaterEqual,
                               C::kGreater, C::kLessEqual,  C::kBelow, C::kAboveEqual,
                               C::kAbove,   C::kBelowEqual, C::kEqual, C::kNotEqual};
  return kConditions[raw(predicate)];
}

constexpr Shift shift_of(ShiftKind kind) {
  constexpr Shift kShifts[] = {Shift::kLsl, Shift::kLsr, Shift::kAsr, Shift::kRor};
  return kShifts[raw(kind)];
}

constexpr bool tests_bits(Predicate predicate) {
  return predicate == kAllClear || predicate == kAnySet;
}
constexpr bool is_signed(Predicate predicate) {
  return predicate == kLess || predicate == kGreaterEqual || predicate == kGreater ||
         predicate == kLessEqual;
}

// The size in which registers compute with values of this size.
constexpr Size widened(Size size) { return size == k64 ? k64 : k32; }

// The operand of a comparison, with the bits above its size filled as the predicate reads them.
Source extended(Masm& masm, Predicate predicate, Size size, const Source& value, Register temp) {
  if (value.is_immediate()) {
    if (size >= k32) return value;
    const uint32_t above = 64 - bits_of(size);
    const uint64_t high = static_cast<uint64_t>(value.immediate().value) << above;
    return is_signed(predicate) ? static_cast<int64_t>(high) >> above
                                : static_cast<int64_t>(high >> above);
  }
  if (size >= k32 && value.is_register()) return value;
  if (size < k32 && is_signed(predicate)) {
    masm.sign_extend(k32, temp, size, value.operand());
  } else {
    masm.move(size, temp, value);
  }
  return temp;
}

Condition compare(Masm& masm, Predicate predicate, Size size, Operand left, const Source& right) {
  const Register first = extended(masm, predicate, size, left, kValueTemp).reg();
  const Source second = extended(masm, predicate, size, right, kAddressTemp);
  if (tests_bits(predicate)) {
    masm.native_assembler().test_bits(widened(size), first, second);
  } else {
    masm.native_assembler().compare(widened(size), first, second);
  }
  return condition_of(predicate);
}

// The one bit of the left operand that decides the comparison, if there is such a bit.
std::optional<uint32_t> deciding_bit(Predicate predicate, Size size, const Source& right) {
  if (right.is_zero() && (predicate == kLess || predicate == kGreaterEqual))
    return bits_of(size) - 1;
  if (!tests_bits(predicate) || !right.is_immediate()) return {};
  const uint32_t above = 64 - bits_of(size);
  const uint64_t mask = static_cast<uint64_t>(right.immediate().value) << above >> above;
  if (!std::has_single_bit(mask)) return {};
  return std::countr_zero(mask);
}

}  // namespace

// --- Moves

void Masm::move(Size size, Register to, const Source& from) {
  if (from.is_immediate()) return assembler_.move_immediate(size, to, from.immediate());
  if (!from.is_register()) {
    load(size, to, from.operand().memory());
  } else if (size != k64 || !from.is(to)) {
    assembler_.zero_extend(to, size, from.reg());
  }
}

uint32_t Masm::sign_extend(Size size, Register to, Size from_size, Operand from,
                           MemoryOrder order) {
  if (from.is_register()) {
    assembler_.sign_extend(size, to, std::min(size, from_size), from.reg());
  } else if (from_size >= size) {
    load(size, to, from.memory(), order);
  } else if (order == MemoryOrder::kPlain) {
    assembler_.ldrs(size, to, from_size, assembler_.place_of(from.memory(), raw(from_size)));
  } else {
    const uint32_t access = load(from_size, to, from.memory(), order);
    assembler_.sign_extend(size, to, from_size, to);
    return access;
  }
  return assembler_.last_instruction();
}

void Masm::swap(Register first, Register second) {
  move(k64, kValueTemp, first);
  move(k64, first, second);
  move(k64, second, kValueTemp);
}

uint32_t Masm::load(Size size, Register to, Memory from, MemoryOrder order) {
  if (order == MemoryOrder::kPlain) {
    assembler_.ldr(size, to, assembler_.place_of(from, raw(size)));
  } else {
    assembler_.ldar(size, to, assembler_.address_in_register(from));
  }
  return assembler_.last_instruction();
}

uint32_t Masm::store(Size size, Memory to, const Source& from, MemoryOrder order) {
  BROMO_ASSERT(!to.is_below_stack());
  const Register value = assembler_.in_register(size, from, kValueTemp);
  if (order == MemoryOrder::kPlain) {
    assembler_.str(size, value, assembler_.place_of(to, raw(size)));
  } else {
    assembler_.stlr(size, value, assembler_.address_in_register(to));
  }
  return assembler_.last_instruction();
}

void Masm::load_address(Size size, Register to, Memory address) {
  assembler_.load_address(size, to, address);
}

void Masm::prefetch(Memory address) {
  assembler_.prfm(Prefetch::kStoreLevel2, assembler_.place_of(address, raw(k64)));
}

void Masm::copy_bytes(const Source& to, const Source& from, const Source& count) {
  constexpr Register kTo = x0, kFrom = x1, kLeft = x2;
  move(k64, kLeft, count);
  move(k64, kFrom, from);
  move(k64, kTo, to);
  for (const Size piece : {k64, k8}) {
    const int32_t bytes = 1 << raw(piece);
    Label next;
    Label done;
    bind(next);
    branch(kBelow, k64, kLeft, bytes, done);
    assembler_.ldr(piece, kValueTemp, Place::post_index(kFrom, bytes));
    assembler_.str(piece, kValueTemp, Place::post_index(kTo, bytes));
    subtract(k64, kLeft, kLeft, bytes);
    jump(next);
    bind(done);
  }
}

// --- Integers

void Masm::binary(BinaryOp op, Size size, Register to, Register left, const Source& right) {
  const bool is_number =
      right.is_immediate() && right.immediate().relocation == RelocationKind::kNone;
  // The left operand may be the value that `update` has loaded.
  const auto operand = [&] { return assembler_.in_register(size, right, kSpareTemp); };
  switch (op) {
    case BinaryOp::kAdd:
    case BinaryOp::kSubtract: {
      const AddOp sum = op == BinaryOp::kAdd ? AddOp::kAdd : AddOp::kSub;
      if (is_number) return assembler_.add_constant(sum, size, to, left, right.immediate().value);
      return assembler_.add_sub(sum, size, to, left, operand());
    }
    case BinaryOp::kMultiply:
      return assembler_.multiply(MultiplyOp::kMadd, size, to, left, operand());
    default: {
      const LogicOp logic = op == BinaryOp::kAnd  ? LogicOp::kAnd
                            : op == BinaryOp::kOr ? LogicOp::kOrr
                                                  : LogicOp::kEor;
      if (!is_number) return assembler_.logic(logic, size, to, left, operand());
      assembler_.logic_constant(logic, size, to, left,
                                static_cast<uint64_t>(right.immediate().value));
    }
  }
}

void Masm::update(BinaryOp op, Size size, Memory left, const Source& right) {
  const Place place = assembler_.place_of(left, raw(size));
  assembler_.ldr(size, kValueTemp, place);
  binary(op, widened(size), kValueTemp, kValueTemp, right);
  assembler_.str(size, kValueTemp, place);
}

void Masm::increment(Size size, Operand value) {
  if (value.is_register()) return add(size, value.reg(), value.reg(), 1);
  update(BinaryOp::kAdd, size, value.memory(), 1);
}

void Masm::negate(Size size, Register to, Register from) { assembler_.sub(size, to, zr, from); }

void Masm::flip_bit(Size size, Register to, Register from, uint8_t index) {
  assembler_.logic(LogicOp::kEor, size, to, from, uint64_t{1} << index);
}

void Masm::reverse_bytes(Size size, Register to, Register from) {
  const UnaryOp op = size == k16   ? UnaryOp::kRev16
                     : size == k32 ? UnaryOp::kRev32
                                   : UnaryOp::kRev64;
  assembler_.unary(op, widened(size), to, from);
}

void Masm::shift(ShiftKind kind, Size size, Register to, Register from, uint8_t count) {
  const uint32_t bits = kind == ShiftKind::kRotateLeft ? -uint32_t{count} : count;
  assembler_.shift(shift_of(kind), size, to, from, bits % bits_of(size));
}

void Masm::shift_by_register(ShiftKind kind, Size size, Register to, Register from) {
  const bool is_rotation = kind == ShiftKind::kRotateLeft;
  if (is_rotation) negate(k32, kValueTemp, kShiftCountRegister);
  assembler_.shift(shift_of(kind), size, to, from, is_rotation ? kValueTemp : kShiftCountRegister);
}

void Masm::divide(Size size, Register divisor) {
  move(k64, kRemainderRegister, kQuotientRegister);
  assembler_.divide(DivideOp::kSdiv, size, kQuotientRegister, kQuotientRegister, divisor);
  assembler_.multiply(MultiplyOp::kMsub, size, kRemainderRegister, kQuotientRegister, divisor,
                      kRemainderRegister);
}

// --- Comparisons

void Masm::branch(Predicate predicate, Size size, Operand left, const Source& right, Label& target,
                  Distance) {
  if (const std::optional<uint32_t> bit = deciding_bit(predicate, size, right)) {
    return assembler_.branch_on_bit(predicate == kAllClear || predicate == kGreaterEqual,
                                    assembler_.in_register(size, left, kValueTemp), *bit, target);
  }
  if (right.is_zero() && (predicate == kEqual || predicate == kNotEqual)) {
    const Register value = extended(*this, predicate, size, left, kValueTemp).reg();
    return assembler_.branch_on_zero(predicate == kEqual, widened(size), value, target);
  }
  assembler_.branch(compare(*this, predicate, size, left, right), target);
}

void Masm::branch(Predicate predicate, Size size, Operand left, const Source& right,
                  Address target) {
  Label stays;
  branch(inverse(predicate), size, left, right, stays);
  jump(target);
  bind(stays);
}

void Masm::branch_if_bit_set(Register bits, Register index, Label& target) {
  assembler_.shift(Shift::kLsr, k64, kValueTemp, bits, index);
  assembler_.branch_on_bit(false, kValueTemp, 0, target);
}

void Masm::decrement_and_branch(Predicate predicate, Size size, Operand counter, Label& target,
                                Distance) {
  const Register result = counter.is_register() ? counter.reg() : kValueTemp;
  if (counter.is_register()) {
    subtract(size, result, result, 1);
  } else {
    update(BinaryOp::kSubtract, size, counter.memory(), 1);
  }
  branch(predicate, size, result, 0, target);
}

void Masm::count_down_and_load(Memory counter, Register to, Memory word) {
  update(BinaryOp::kSubtract, k32, counter, 1);
  move_if(kGreaterEqual, k32, kValueTemp, 0, k64, to, word);
}

void Masm::set_if(Predicate predicate, Size size, Operand left, const Source& right, Register to) {
  assembler_.cset(to, compare(*this, predicate, size, left, right));
}

void Masm::move_if(Predicate predicate, Size size, Operand left, const Source& right,
                   Size moved_size, Register to, Operand from) {
  const Condition condition = compare(*this, predicate, size, left, right);
  const Register value = assembler_.in_register(moved_size, from, kValueTemp);
  assembler_.select(SelectOp::kCsel, moved_size, to, value, to, condition);
}

void Masm::compare_three_way(Size size, Register to, Operand left, const Source& right) {
  assembler_.cset(to, compare(*this, kGreater, size, left, right));
  assembler_.select(SelectOp::kCsinv, k32, to, to, zr, Condition::kGreaterEqual);
}

}  // namespace bromo
