// Masm's jumps, calls and stack operations. frame_stage.cpp recognises some of their instructions.
//
// The hardware's stack pointer follows Java's down before anything is stored there. It need not
// follow it up.
#include "target/masm.h"

namespace bromo {

using namespace arm64;
using enum Size;

namespace {

constexpr int32_t kWord = sizeof(uint64_t);
constexpr int32_t kPair = 2 * kWord;
constexpr uint8_t kVectorRegisters = kFloatRegisterCount + 1;
constexpr uint64_t kAligned = ~uint64_t{kCStackAlignment - 1};

// An emulator checks neither the alignment of the hardware's stack pointer, nor that it protects
// Java's stack from signals.
void assert_stack_pointers(Assembler& assembler, bool is_aligned) {
  if (!kAssertions) return;
  Label broken;
  Label holds;
  if (is_aligned) {
    assembler.tst(k64, kStackPointer, ~kAligned);
    assembler.b(Condition::kNotEqual, broken);
  }
  assembler.cmp(k64, sp, Extended{kStackPointer, Extend::kUxtx});
  assembler.b(Condition::kBelowEqual, holds);
  assembler.bind(broken);
  assembler.udf();
  assembler.bind(holds);
}

}  // namespace

// --- Control

void Masm::jump(Label& target, Distance) { assembler_.b(target); }
void Masm::jump(Operand target) { assembler_.br(assembler_.in_register(k64, target, kValueTemp)); }
void Masm::jump(Address target) { assembler_.b(target); }
void Masm::call(Label& target) { assembler_.bl(target); }
void Masm::call(Operand target) { assembler_.blr(assembler_.in_register(k64, target, kValueTemp)); }
void Masm::call(Address target) { assembler_.bl(target); }
void Masm::call_retargetable(Address target) { assembler_.bl(target); }
void Masm::ret() { assembler_.ret(); }
void Masm::trap() { assembler_.udf(); }

void Masm::pad(uint32_t bytes) {
  for (uint32_t done = 0; done < bytes; done += kInstructionBytes) assembler_.brk();
}

// --- The stack

void Masm::push(const Source& value) {
  Register reg = assembler_.in_register(k64, value, kValueTemp);
  if (reg == kStackPointer) assembler_.mov(k64, reg = kValueTemp, kStackPointer);
  assembler_.sub(k64, sp, kStackPointer, kWord);
  assembler_.str(k64, reg, Place::pre_index(kStackPointer, -kWord));
}

void Masm::pop(Register to) { assembler_.ldr(k64, to, Place::post_index(kStackPointer, kWord)); }

void Masm::push_float_registers() {
  grow_stack(kVectorRegisters * kWord);
  for (uint8_t i = 0; i < kVectorRegisters; i += 2) {
    assembler_.stp(FloatSize::k64, FloatRegister{i}, static_cast<FloatRegister>(i + 1),
                   Place::at(kStackPointer, i * kWord));
  }
}

void Masm::pop_float_registers() {
  for (uint8_t i = 0; i < kVectorRegisters; i += 2) {
    assembler_.ldp(FloatSize::k64, FloatRegister{i}, static_cast<FloatRegister>(i + 1),
                   Place::post_index(kStackPointer, kPair));
  }
}

void Masm::grow_stack(const Source& bytes) {
  if (bytes.is_zero()) return;
  subtract(k64, kStackPointer, kStackPointer, bytes);
  assembler_.mov(k64, sp, kStackPointer);
}

void Masm::set_stack_pointer(Memory address) {
  load_address(k64, kStackPointer, address);
  const bool rises =
      address.base == kStackPointer && address.index == kNoRegister && address.displacement >= 0;
  if (!rises) assembler_.mov(k64, sp, kStackPointer);
}

void Masm::load_stack_pointer(Memory word) {
  load(k64, kStackPointer, word);
  assembler_.mov(k64, sp, kStackPointer);
}

void Masm::enter_frame() {
  assert_stack_pointers(assembler_, false);
  assembler_.sub(k64, sp, kStackPointer, kPair);
  assembler_.stp(k64, kFramePointer, kLinkRegister, Place::pre_index(kStackPointer, -kPair));
  move(k64, kFramePointer, kStackPointer);
}

void Masm::leave_frame() {
  move(k64, kStackPointer, kFramePointer);
  pop_frame_link();
}

void Masm::pop_frame_link() {
  assembler_.ldp(k64, kFramePointer, kLinkRegister, Place::post_index(kStackPointer, kPair));
}

void Masm::save_return_address() { push(kLinkRegister); }
void Masm::restore_return_address() { pop(kLinkRegister); }
void Masm::take_return_address(Register to) { move(k64, to, kLinkRegister); }
void Masm::set_return_address(Register from) { move(k64, kLinkRegister, from); }

// --- C

void Masm::enter_frame_from_c() {
  static_assert(kCEntrySaveBytes == kPair);
  assembler_.stp(k64, kFramePointer, kLinkRegister, Place::pre_index(sp, -2 * kPair));
  assembler_.str(k64, kStackPointer, Place::at(sp, kPair));
  assembler_.mov(k64, kStackPointer, sp);
  move(k64, kFramePointer, kStackPointer);
}

void Masm::return_to_c() {
  assembler_.mov(k64, sp, kFramePointer);
  assembler_.ldr(k64, kStackPointer, Place::at(sp, kPair));
  assembler_.ldp(k64, kFramePointer, kLinkRegister, Place::post_index(sp, 2 * kPair));
  ret();
}

void Masm::align_stack_for_c() {
  assembler_.logic(LogicOp::kAnd, k64, kStackPointer, kStackPointer, kAligned);
  assembler_.mov(k64, sp, kStackPointer);
}

void Masm::call_c(const Source& function) {
  assert_stack_pointers(assembler_, true);
  assembler_.mov(k64, sp, kStackPointer);
  assembler_.blr(assembler_.in_register(k64, function, kValueTemp));
}

void Masm::call_c_from_anywhere(Immediate function) {
  assert_stack_pointers(assembler_, false);
  assembler_.logic(LogicOp::kAnd, k64, sp, kStackPointer, kAligned);
  assembler_.str(k64, kLinkRegister, Place::pre_index(sp, -kPair));
  assembler_.blr(assembler_.in_register(k64, function, kValueTemp));
  assembler_.ldr(k64, kLinkRegister, Place::post_index(sp, kPair));
}

}  // namespace bromo
