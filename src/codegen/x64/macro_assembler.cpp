#include "codegen/x64/macro_assembler.h"
#include "threads/stubs.h"

namespace bromo::x64 {

using enum Condition;
using enum Size;

// --- Moves

void MacroAssembler::move(Size size, Register to, Source from) {
  if (from.is_immediate()) {
    mov(size, to, from.immediate());
  } else if (size != k64 || !from.operand().is(to)) {
    mov(size, to, from.operand());
  }
}

void MacroAssembler::move(Size size, Memory to, Source from) {
  if (from.is_register()) {
    mov(size, to, from.operand().reg());
  } else if (from.is_immediate() && (size != k64 || fits_int32(from.immediate().value))) {
    mov(size, to, from.immediate());
  } else {
    BROMO_ASSERT(!to.uses(kScratch));
    move(size, kScratch, from);
    mov(size, to, kScratch);
  }
}

void MacroAssembler::load_value(ValueKind kind, Register to, Operand from) {
  switch (kind) {
    case ValueKind::kBoolean:
    case ValueKind::kChar: return movzx(to, size_of(kind), from);
    case ValueKind::kByte:
    case ValueKind::kShort: return movsx(k32, to, size_of(kind), from);
    default: return mov(size_of(kind), to, from);
  }
}

// --- Addresses in objects

Register MacroAssembler::prescale(Register object, Register temp) {
  if (!needs_prescaling()) return object;
  const auto rest = static_cast<Scale>(reference_shift() - raw(Scale::k8));
  lea(k64, temp,
      rest == Scale::k2 ? Memory{object, object, Scale::k1} : Memory::scaled(object, rest));
  return temp;
}

Memory MacroAssembler::field_address(Register object, uint32_t offset, Register temp) {
  return Memory::in_window(prescale(object, temp), Scale::k8, static_cast<int32_t>(offset));
}

Memory MacroAssembler::field_address(Register object, Register offset, Register temp) {
  BROMO_ASSERT(temp != offset);
  if (!has_window_register()) return {offset, prescale(object, temp), Scale::k8};
  load_object_address(temp, object);
  return {temp, offset, Scale::k1};
}

Memory MacroAssembler::element_address(Register array, Register index, ValueKind kind,
                                       Register temp) {
  BROMO_ASSERT(temp != index);
  if (size_of(kind) == k8) return field_address(array, index, temp).plus(kArrayElementsOffset);
  load_object_address(temp, array);
  return {temp, index, static_cast<Scale>(size_log2(kind)), kArrayElementsOffset};
}

void MacroAssembler::load_object_address(Register to, Register object) {
  lea(k64, to, field_address(object, 0U, to));
}

Memory MacroAssembler::linked_element(Register link, Register index, Scale scale, Register temp) {
  const Memory element{link, index, scale};
  if (!has_window_register()) return element;
  lea(k64, temp, element);
  return Memory::linked(temp);
}

// --- Frames, polls and calls

void MacroAssembler::set_fixed_registers(Register thread) {
  mov(k64, kThreadRegister, thread);
  if (has_window_register()) mov(k64, kWindowRegister, static_cast<int64_t>(window_base));
}

void MacroAssembler::check_stack(uint32_t frame_bytes) {
  lea(k64, kScratch, Memory{rsp, -static_cast<int32_t>(frame_bytes)});
  cmp(k64, kScratch, BROMO_THREAD(stack_limit));
  jcc(kBelow, stubs.stack_overflow);
}

void MacroAssembler::enter_frame() {
  push(rbp);
  mov(k64, rbp, rsp);
}

void MacroAssembler::poll(Label& slow) {
  cmp(k64, rsp, BROMO_THREAD(poll_word));
  jcc(kAbove, slow);
}

void MacroAssembler::return_from_frame(bool result_is_reference) {
  leave();
  cmp(k64, rsp, BROMO_THREAD(poll_word));
  jcc(kAbove, stubs.poll_at_return[result_is_reference ? 1 : 0]);
  ret();
}

void MacroAssembler::call_method() { call(BROMO_LINKED(kMethodRegister, Method, entry)); }

void MacroAssembler::jump_to_method() {
  test(k8, BROMO_THREAD(traced_events), kOnlyInterpret);
  jcc(kNotZero, stubs.enter_method);
  jmp(BROMO_LINKED(kMethodRegister, Method, entry));
}

void MacroAssembler::call_method(const Method& method) {
  mov(k32, kMethodRegister, Immediate::metadata(&method));
  call_method();
}

void MacroAssembler::call_runtime(Immediate function, std::initializer_list<Source> arguments) {
  prepare_runtime_call(function, arguments);
  call(stubs.call_runtime);
}

void MacroAssembler::prepare_runtime_call(Immediate function,
                                          std::initializer_list<Source> arguments) {
  Memory word = BROMO_THREAD(runtime_arguments);
  for (const Source& argument : arguments) {
    move(k64, word, argument);
    word = word.plus(sizeof(uint64_t));
  }
  mov(k64, kScratch, function);
}

void MacroAssembler::call_leaf(Immediate function) {
  mov(k64, kScratch, rsp);
  and_(k64, rsp, -16);
  push(kScratch);
  push(kScratch);
  mov(k64, kScratch, function);
  call(kScratch);
  pop(rsp);
}

}  // namespace bromo::x64
