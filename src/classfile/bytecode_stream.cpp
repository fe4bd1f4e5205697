// What instructions take from and leave on the operand stack.
#include "classfile/bytecode_stream.h"

#include "classfile/descriptor.h"

namespace bromo::classfile {

ValueKind Instruction::value_kind() const {
  using enum ValueKind;
  // Every family of opcodes lists its kinds in this order.
  constexpr ValueKind kKinds[] = {kInt, kLong, kFloat, kDouble, kReference, kByte, kChar, kShort};
  const auto distance_from = [&](Opcode first) { return raw(opcode()) - raw(first); };
  if (opcode() >= Opcode::kIastore) return kKinds[distance_from(Opcode::kIastore)];
  if (opcode() >= Opcode::kIstore0) return kKinds[distance_from(Opcode::kIstore0) / 4];
  if (opcode() >= Opcode::kIstore) return kKinds[distance_from(Opcode::kIstore)];
  if (opcode() >= Opcode::kIaload) return kKinds[distance_from(Opcode::kIaload)];
  if (opcode() >= Opcode::kIload0) return kKinds[distance_from(Opcode::kIload0) / 4];
  return kKinds[distance_from(Opcode::kIload)];
}

StackEffect stack_effect(const ConstantPool& pool, Instruction instruction) {
  const Opcode opcode = instruction.opcode();
  if (!has_flag(opcode, OpcodeInfo::kVariableEffect)) {
    return {info(opcode).pops, info(opcode).pushes};
  }
  if (opcode == Opcode::kMultianewarray) return {instruction.dimensions(), 1};

  const std::string_view descriptor = pool.descriptor(instruction.pool_index());
  if (is_invoke(opcode)) {
    const uint32_t receiver = invokes_with_receiver(opcode) ? 1 : 0;
    return {receiver + parameter_slots(descriptor), slot_count(result_kind(descriptor))};
  }
  const uint32_t slots = slot_count(kind_of(descriptor));
  switch (opcode) {
    case Opcode::kGetstatic: return {0, slots};
    case Opcode::kPutstatic: return {slots, 0};
    case Opcode::kGetfield: return {1, slots};
    default: return {1 + slots, 0};
  }
}

ValueKind constant_kind(const ConstantPool& pool, PoolIndex index) {
  switch (pool.tag(index)) {
    case Tag::kInteger: return ValueKind::kInt;
    case Tag::kFloat: return ValueKind::kFloat;
    case Tag::kLong: return ValueKind::kLong;
    case Tag::kDouble: return ValueKind::kDouble;
    case Tag::kClass:
    case Tag::kString:
    case Tag::kMethodHandle:
    case Tag::kMethodType: return ValueKind::kReference;
    case Tag::kDynamic: return kind_of(pool.descriptor(index));
    default: return ValueKind::kVoid;
  }
}

}  // namespace bromo::classfile
