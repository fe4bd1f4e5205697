// The portable macro assembler: machine operations that mean the same on every instruction set.
// Each instruction set implements it in its own folder. It knows nothing of Java or of the VM.
//
// - Operations have three addresses, and no flags: a comparison is part of what uses it.
// - An operation changes only its result, unless its comment names more.
// - A result of 32 bits or fewer has zeros above it. Arithmetic has 32 or 64 bits, and wraps.
// - An operation has at most one operand in memory, and only `move`, `store` and the calls take an
//   immediate that 32 bits cannot hold.
// - An operation that returns an offset gives that of the instruction that accesses its memory
//   operand, and so may fault.
// - Memory is weakly ordered. Only a MemoryOrder or a Fence orders accesses for other threads.
#pragma once

#include "target/code_buffer.h"
#include "target/operands.h"

#include BROMO_ASSEMBLER_HEADER

namespace bromo {

// Of a left and a right operand. Each is next to its inverse.
enum class Predicate : uint8_t {
  kEqual,
  kNotEqual,
  // Signed.
  kLess,
  kGreaterEqual,
  kGreater,
  kLessEqual,
  // Unsigned.
  kBelow,
  kAboveEqual,
  kAbove,
  kBelowEqual,
  // Of the left operand's bits that the right one has.
  kAllClear,
  kAnySet,
};

constexpr Predicate inverse(Predicate predicate) {
  return static_cast<Predicate>(raw(predicate) ^ 1);
}

// kAcquire keeps later accesses after a load, and kRelease earlier ones before a store. kSequential
// is for atomic updates, which no access then passes in either direction.
enum class MemoryOrder : uint8_t { kPlain, kAcquire, kRelease, kSequential };

enum class Fence : uint8_t {
  kAcquire,     // Earlier loads come before later accesses.
  kRelease,     // Earlier accesses come before later stores.
  kStoreStore,  // Earlier stores come before later stores.
  kFull,        // Earlier accesses come before later accesses.
};

enum class BinaryOp : uint8_t { kAdd, kSubtract, kAnd, kOr, kXor, kMultiply };
enum class ShiftKind : uint8_t { kLeft, kRight, kRightSigned, kRotateLeft };
enum class FloatBinaryOp : uint8_t { kAdd, kSubtract, kMultiply, kDivide };

class Masm {
 public:
  // --- The code so far

  const CodeBuffer& code() const { return assembler_; }
  uint32_t offset() const { return assembler_.offset(); }
  void bind(Label& label) { assembler_.bind(label); }
  // Pads with instructions that do nothing. The code's final place must be at least as aligned.
  void align(uint32_t alignment) { assembler_.align(alignment); }
  // At least that many bytes that never run, so that a return address lies inside the code.
  void pad(uint32_t bytes = 1);
  void emit32(uint32_t data) { assembler_.emit32(data); }
  void emit64(uint64_t data) { assembler_.emit64(data); }
  // Entries of a jump table: the label's offset in the VM's window, or its address.
  void emit_address32(Label& label) { assembler_.emit_address32(label); }
  void emit_address64(Label& label) { assembler_.emit_address64(label); }

  // The encoder, which only the instruction set's own folders may use.
  BROMO_ISA::Assembler& native_assembler() { return assembler_; }

  // --- Moves

  void move(Size size, Register to, const Source& from);
  uint32_t sign_extend(Size size, Register to, Size from_size, Operand from,
                       MemoryOrder order = MemoryOrder::kPlain);
  void swap(Register first, Register second);
  uint32_t load(Size size, Register to, Memory from, MemoryOrder order = MemoryOrder::kPlain);
  // It keeps the low bits. Memory, and an immediate that needs 64 bits, go through kScratch.
  uint32_t store(Size size, Memory to, const Source& from, MemoryOrder order = MemoryOrder::kPlain);
  // Also serves as arithmetic.
  void load_address(Size size, Register to, Memory address);
  // For a line that is needed soon, but not at once. It never faults.
  void prefetch(Memory address);
  // Upwards. It changes the argument registers, which the operands do not use.
  void copy_bytes(const Source& to, const Source& from, const Source& count);

  // --- Integers

  void binary(BinaryOp op, Size size, Register to, Register left, const Source& right);
  void add(Size size, Register to, Register left, const Source& right) {
    binary(BinaryOp::kAdd, size, to, left, right);
  }
  void subtract(Size size, Register to, Register left, const Source& right) {
    binary(BinaryOp::kSubtract, size, to, left, right);
  }
  void bit_and(Size size, Register to, Register left, const Source& right) {
    binary(BinaryOp::kAnd, size, to, left, right);
  }
  // These two are not atomic. `op` is not kMultiply.
  void update(BinaryOp op, Size size, Memory left, const Source& right);
  void increment(Size size, Operand value);
  void negate(Size size, Register to, Register from);
  void flip_bit(Size size, Register to, Register from, uint8_t index);
  // Also of 16 bits, if `from` has zeros above them.
  void reverse_bytes(Size size, Register to, Register from);
  // The count is taken modulo the width.
  void shift(ShiftKind kind, Size size, Register to, Register from, uint8_t count);
  // The count is in kShiftCountRegister, which is not `to`.
  void shift_by_register(ShiftKind kind, Size size, Register to, Register from);
  // Divides kQuotientRegister, signed and toward zero, and sets it and kRemainderRegister. The
  // divisor is in neither, and the quotient must exist and fit.
  void divide(Size size, Register divisor);

  // --- Comparisons of integers of any size

  void branch(Predicate predicate, Size size, Operand left, const Source& right, Label& target,
              Distance distance = Distance::kFar);
  void branch(Predicate predicate, Size size, Operand left, const Source& right, Address target);
  void branch_if_zero(Size size, Operand value, Label& target, Distance distance = Distance::kFar) {
    branch(Predicate::kEqual, size, value, 0, target, distance);
  }
  void branch_if_not_zero(Size size, Operand value, Label& target,
                          Distance distance = Distance::kFar) {
    branch(Predicate::kNotEqual, size, value, 0, target, distance);
  }
  // The index is taken modulo 64.
  void branch_if_bit_set(Register bits, Register index, Label& target);
  // Subtracts 1, and compares the result with 0: by kEqual, kLess or their inverses.
  void decrement_and_branch(Predicate predicate, Size size, Operand counter, Label& target,
                            Distance distance = Distance::kFar);
  // Subtracts 1 from the 32-bit counter. Unless that is then negative, loads the word into `to`.
  void count_down_and_load(Memory counter, Register to, Memory word);
  // 1 if the predicate holds, otherwise 0.
  void set_if(Predicate predicate, Size size, Operand left, const Source& right, Register to);
  // `from` may be in memory beside a compared operand, and may be read in any case.
  void move_if(Predicate predicate, Size size, Operand left, const Source& right, Size moved_size,
               Register to, Operand from);
  // -1, 0 or 1, signed. It changes kScratch.
  void compare_three_way(Size size, Register to, Operand left, const Source& right);

  // --- Atomics, of 32 or 64 bits, and fences

  // These three store `value` if the memory holds what kExpectedRegister does. The first two leave
  // there what the memory held, and the third whether it stored.
  uint32_t compare_and_exchange(Size size, Memory at, Register value, MemoryOrder order);
  void compare_and_exchange(Size size, Memory at, Register value, MemoryOrder order, Label& failed,
                            Distance distance = Distance::kFar);
  uint32_t compare_and_set(Size size, Memory at, Register value, MemoryOrder order);
  // These two leave in `value` what the memory held.
  uint32_t exchange(Size size, Memory at, Register value, MemoryOrder order);
  uint32_t fetch_and_add(Size size, Memory at, Register value, MemoryOrder order);
  void fence(Fence fence);
  // Tells the processor that this thread is waiting in a loop for another.
  void spin_hint();

  // --- Floating point, as in IEEE 754, rounding to nearest

  uint32_t move_float(Precision precision, FloatRegister to, FloatOperand from);
  uint32_t store_float(Precision precision, Memory to, FloatRegister from);
  void clear_float(FloatRegister to);
  void bits_to_float(Size size, FloatRegister to, Operand from);
  void float_to_bits(Size size, Register to, FloatRegister from);
  // `right` is not `to`, unless `left` is too.
  void float_binary(FloatBinaryOp op, Precision precision, FloatRegister to, FloatRegister left,
                    FloatOperand right);
  void square_root(Precision precision, FloatRegister to, FloatRegister from);
  // sum += left * right, rounded once. It needs TargetDescription::has_fused_multiply_add.
  void fused_multiply_add(Precision precision, FloatRegister sum, FloatRegister left,
                          FloatRegister right);
  // From the other precision.
  void convert_float(Precision precision, FloatRegister to, FloatRegister from);
  // Between a float and the bits of a binary16, which are a short. Both need
  // TargetDescription::has_half_conversions.
  void half_to_float(FloatRegister to, Register from);
  void float_to_half(Register to, FloatRegister from, FloatRegister temp);
  void integer_to_float(Precision precision, FloatRegister to, Size size, Register from);
  // Toward zero. It saturates, and makes 0 of a NaN, or else goes to `extreme` in those cases.
  void truncate_float(Size size, Register to, Precision precision, FloatRegister from,
                      Label& extreme);
  void branch_if_nan(Precision precision, FloatRegister value, Label& target,
                     Distance distance = Distance::kFar);
  // -1, 0 or 1, and `unordered` (-1 or 1) if either is a NaN.
  void compare_floats(Precision precision, Register to, FloatRegister left, FloatRegister right,
                      int unordered);

  // --- Vectors, which floating-point registers hold. `bytes` is 16 or more.

  void move_vector(uint32_t bytes, FloatRegister to, FloatOperand from);
  void store_vector(uint32_t bytes, Memory to, FloatRegister from);
  // Before any other operation, in code that has vectors of more than 16 bytes.
  void expect_wide_vectors();
  // Before control passes from such vectors to other code. Each register keeps only 16 bytes.
  void drop_wide_vectors();

  // --- Control. An Address is that of other generated code.

  void jump(Label& target, Distance distance = Distance::kFar);
  void jump(Operand target);
  void jump(Address target);
  // `offset()` is then the return address. The caller has built a frame, or saved its own return
  // address, or needs it no more.
  void call(Label& target);
  void call(Operand target);
  void call(Address target);
  // A call for `retarget_call` (code_patching.h). The code's final place is aligned to a word.
  void call_retargetable(Address target);
  void ret();
  void trap();

  // --- The stack. Only these operations change the stack pointer.

  // A word each.
  void push(const Source& value);
  void pop(Register to);
  // All of them, for their scalars. A stub's caller keeps its own vectors.
  void push_float_registers();
  void pop_float_registers();
  void grow_stack(const Source& bytes);
  void set_stack_pointer(Memory address);
  void load_stack_pointer(Memory word);

  // On entry: pushes what is missing of the frame link, and points the frame pointer at it.
  void enter_frame();
  // After either, the stack and the return address are as they were on entry. The second takes the
  // frame link that is on top of the stack.
  void leave_frame();
  void pop_frame_link();

  // The word that the caller pushed, with `above` more pushed after it, while the stack is as it
  // was on entry.
  static constexpr Memory pushed_by_caller(int32_t above) {
    return Memory{kStackPointer, kReturnAddressBytes + above * int32_t{sizeof(uint64_t)}};
  }
  // Around a call in code that may have no frame. They may move the stack pointer.
  void save_return_address();
  void restore_return_address();
  // On entry: undoes the call's effect on the stack. The second prepares a `ret`, or a jump that
  // acts as a call.
  void take_return_address(Register to);
  void set_return_address(Register from);

  // --- C. A call changes all but the callee-saved and the fixed registers.

  // In a function that C calls, in place of `enter_frame` and of `leave_frame` with `ret`.
  void enter_frame_from_c();
  void return_to_c();
  // Rounds the stack pointer down, in a frame.
  void align_stack_for_c();
  // From a frame whose stack is aligned, with any further arguments at the stack pointer.
  void call_c(const Source& function);
  // From anywhere, with all arguments in registers. It leaves the stack as it was.
  void call_c_from_anywhere(Immediate function);

 private:
  BROMO_ISA::Assembler assembler_;
};

}  // namespace bromo
