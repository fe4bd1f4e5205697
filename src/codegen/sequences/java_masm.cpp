// Addresses in objects, frames, polls and calls.
#include "codegen/sequences/java_masm.h"

#include "codegen/sequences/barrier_stubs.h"
#include "threads/stubs.h"

namespace bromo::codegen {

using enum Predicate;
using enum Size;

JavaMasm::JavaMasm() : arming_{barriers_can_be_armed() ? Arming::kSeldom : Arming::kNever} {}

uint32_t JavaMasm::load_value(ValueKind kind, Register to, Operand from, MemoryOrder order) {
  if (kind == ValueKind::kByte || kind == ValueKind::kShort) {
    return sign_extend(k32, to, size_of(kind), from, order);
  }
  if (!from.is_register()) return load(size_of(kind), to, from.memory(), order);
  move(size_of(kind), to, from);
  return offset();
}

// --- Addresses in objects

// Returns a register that holds the object's offset in the window divided by the finest alignment.
Register JavaMasm::prescale(Register object, Register temp) {
  if (!needs_prescaling()) return object;
  const auto rest = static_cast<Scale>(reference_shift() - raw(Scale::k8));
  load_address(
      k64, temp,
      rest == Scale::k2 ? Memory{object, object, Scale::k1} : Memory::scaled(object, rest));
  return temp;
}

Memory JavaMasm::field_address(Register object, uint32_t offset, Register temp) {
  if (!references_are_scaled()) return Memory::linked(object, static_cast<int32_t>(offset));
  return Memory::in_window(prescale(object, temp), Scale::k8, static_cast<int32_t>(offset));
}

Memory JavaMasm::field_address(Register object, Register offset, Register temp) {
  return indexed_address(object, offset, Scale::k1, temp);
}

Memory JavaMasm::indexed_address(Register object, Register index, Scale scale, Register temp) {
  BROMO_ASSERT(temp != index);
  if (references_are_addresses()) return {object, index, scale};
  if (scale == Scale::k1 && !has_window_register())
    return {index, prescale(object, temp), Scale::k8};
  load_object_address(temp, object);
  return {temp, index, scale};
}

Memory JavaMasm::element_address(Register array, Register index, ValueKind kind, Register temp) {
  return indexed_address(array, index, static_cast<Scale>(size_log2(kind)), temp)
      .plus(kArrayElementsOffset);
}

void JavaMasm::load_object_address(Register to, Register object) {
  load_address(k64, to, field_address(object, 0U, to));
}

Memory JavaMasm::linked_element(Register link, Register index, Scale scale, Register temp) {
  const Memory element{link, index, scale};
  if (!has_window_register()) return element;
  load_address(k64, temp, element);
  return Memory::linked(temp);
}

// --- Frames, polls and calls

void JavaMasm::set_fixed_registers(Register thread) {
  move(k64, kThreadRegister, thread);
  if (has_window_register()) move(k64, kWindowRegister, window_base);
}

void JavaMasm::check_stack(uint32_t frame_bytes) {
  load_address(k64, kScratch, Memory{kStackPointer, -static_cast<int32_t>(frame_bytes)});
  branch(kBelow, k64, kScratch, BROMO_THREAD(stack_limit), stubs.stack_overflow);
}

void JavaMasm::poll(Label& slow) {
  branch(kAbove, k64, kStackPointer, BROMO_THREAD(poll_word), slow);
}

void JavaMasm::return_from_frame(bool result_is_reference) {
  leave_frame();
  branch(kAbove, k64, kStackPointer, BROMO_THREAD(poll_word),
         stubs.poll_at_return[result_is_reference ? 1 : 0]);
  ret();
}

void JavaMasm::load_argument_registers(Register first_slot) {
  Memory slot{first_slot};
  for (const Register argument : kArgumentRegisters) {
    load(k64, argument, slot);
    slot = slot.plus(-int32_t{kSlotBytes});
  }
}

void JavaMasm::call_method() { call(BROMO_LINKED(kMethodRegister, Method, entry)); }

void JavaMasm::call_method(const Method& method) {
  move(k32, kMethodRegister, Immediate::metadata(&method));
  call_method();
}

// The installer gives the call its target.
void JavaMasm::call_method_directly(const Method& method) {
  move(k32, kMethodRegister, Immediate::metadata(&method));
  call_retargetable(stubs.interpret);
}

void JavaMasm::jump_to_method() {
  branch(kAnySet, k8, BROMO_THREAD(traced_events), kOnlyInterpret, stubs.enter_method);
  jump(BROMO_LINKED(kMethodRegister, Method, entry));
}

void JavaMasm::call_runtime(Immediate function, std::initializer_list<Source> arguments) {
  prepare_runtime_call(function, arguments);
  call(stubs.call_runtime);
}

void JavaMasm::prepare_runtime_call(Immediate function, std::initializer_list<Source> arguments) {
  Memory word = BROMO_THREAD(runtime_arguments);
  for (const Source& argument : arguments) {
    store(k64, word, argument);
    word = word.plus(sizeof(uint64_t));
  }
  move(k64, kScratch, function);
}

// --- Slow paths

void JavaMasm::emit_slow_paths() {
  keep_in_slow_paths({});
  for (size_t i = 0; i < slow_paths_.size(); ++i) {
    SlowPath& path = slow_paths_[i];
    bind(path.entry);
    save_vectors(slow_path_vectors_[i]);
    emit_slow_path(path);
    restore_vectors(slow_path_vectors_[i]);
    jump(path.resume);
  }
  slow_paths_.clear();
  slow_path_vectors_.clear();
}

void JavaMasm::keep_in_slow_paths(const LiveVectors& vectors) {
  slow_path_vectors_.resize(slow_paths_.size(), vectors);
}

void JavaMasm::save_vectors(const LiveVectors& vectors) {
  for (uint32_t left = vectors.registers; left != 0; left &= left - 1) {
    const auto reg = static_cast<FloatRegister>(std::countr_zero(left));
    store_vector(vectors.bytes, Memory{kFramePointer, vectors.offset_of(reg)}, reg);
  }
  if (vectors.bytes > 16) drop_wide_vectors();
}

void JavaMasm::restore_vectors(const LiveVectors& vectors) {
  for (uint32_t left = vectors.registers; left != 0; left &= left - 1) {
    const auto reg = static_cast<FloatRegister>(std::countr_zero(left));
    move_vector(vectors.bytes, reg, Memory{kFramePointer, vectors.offset_of(reg)});
  }
}

void JavaMasm::emit_slow_path(SlowPath& path) {
  if (path.kind == SlowPath::Kind::kSaturate) return emit_saturation(path);
  emit_barrier_call(path);
}

}  // namespace bromo::codegen
