// Masm's jumps, calls and stack operations. frame_stage.cpp recognises some of their bytes.
#include "target/masm.h"

namespace bromo {

using namespace x64;
using enum Size;

namespace {

constexpr int32_t kVectorBytes = 16;

void move_vectors(Assembler& assembler, VectorOp move) {
  for (uint8_t i = 0; i < kFloatRegisterCount; ++i) {
    assembler.sse(move, FloatRegister{i}, Memory{rsp, i * kVectorBytes});
  }
}

}  // namespace

// --- Control

void Masm::jump(Label& target, Distance distance) { assembler_.jmp(target, distance); }
void Masm::jump(Operand target) { assembler_.jmp(target); }
void Masm::jump(Address target) { assembler_.jmp(target); }
void Masm::call(Label& target) { assembler_.call(target); }
void Masm::call(Operand target) { assembler_.call(target); }
void Masm::call(Address target) { assembler_.call(target); }

// The distance, which follows a one-byte opcode, has to lie within one aligned word.
void Masm::call_retargetable(Address target) {
  const uint32_t place = (offset() + 1) % sizeof(uint64_t);
  if (place > sizeof(uint32_t)) assembler_.nop(sizeof(uint64_t) - place);
  assembler_.call(target);
}

void Masm::ret() { assembler_.ret(); }
void Masm::trap() { assembler_.ud2(); }

void Masm::pad(uint32_t bytes) {
  for (; bytes != 0; --bytes) assembler_.int3();
}

// --- The stack

void Masm::push(const Source& value) {
  if (value.is_immediate()) return assembler_.push(value.immediate());
  assembler_.push(value.operand());
}

void Masm::pop(Register to) { assembler_.pop(to); }

void Masm::push_float_registers() {
  assembler_.sub(k64, rsp, kFloatRegisterCount * kVectorBytes);
  move_vectors(assembler_, VectorOp::kMovupsStore);
}

void Masm::pop_float_registers() {
  move_vectors(assembler_, VectorOp::kMovups);
  assembler_.add(k64, rsp, kFloatRegisterCount * kVectorBytes);
}

void Masm::grow_stack(const Source& bytes) {
  if (!bytes.is_zero()) subtract(k64, rsp, rsp, bytes);
}

void Masm::set_stack_pointer(Memory address) { assembler_.lea(k64, rsp, address); }
void Masm::load_stack_pointer(Memory word) { assembler_.mov(k64, rsp, word); }

void Masm::enter_frame() {
  assembler_.push(rbp);
  assembler_.mov(k64, rbp, rsp);
}

void Masm::leave_frame() { assembler_.leave(); }
void Masm::pop_frame_link() { assembler_.pop(rbp); }

// The return address is on the stack already, where no call disturbs it.
void Masm::save_return_address() {}
void Masm::restore_return_address() {}

void Masm::take_return_address(Register to) { assembler_.pop(to); }
void Masm::set_return_address(Register from) { assembler_.push(from); }

// --- C

void Masm::enter_frame_from_c() { enter_frame(); }

void Masm::return_to_c() {
  leave_frame();
  ret();
}

void Masm::align_stack_for_c() { assembler_.and_(k64, rsp, -int32_t{kCStackAlignment}); }

void Masm::call_c(const Source& function) {
  if (!function.is_immediate()) return call(function.operand());
  move(k64, kScratch, function);
  call(kScratch);
}

void Masm::call_c_from_anywhere(Immediate function) {
  assembler_.mov(k64, kScratch, rsp);
  align_stack_for_c();
  assembler_.push(kScratch);
  assembler_.push(kScratch);
  call_c(function);
  assembler_.pop(rsp);
}

}  // namespace bromo
