#include "threads/java_call.h"

#include "classfile/descriptor.h"
#include "target/float_mode.h"
#include "threads/stubs.h"

namespace bromo {

JavaValue JavaValue::from_bits(ValueKind kind, uint64_t bits) {
  switch (kind) {
    case ValueKind::kBoolean: return static_cast<uint8_t>(bits) != 0;
    case ValueKind::kByte: return int32_t{static_cast<int8_t>(bits)};
    case ValueKind::kChar: return int32_t{static_cast<uint16_t>(bits)};
    case ValueKind::kShort: return int32_t{static_cast<int16_t>(bits)};
    case ValueKind::kInt: return static_cast<int32_t>(bits);
    case ValueKind::kLong: return static_cast<int64_t>(bits);
    case ValueKind::kFloat: return std::bit_cast<float>(static_cast<uint32_t>(bits));
    case ValueKind::kDouble: return std::bit_cast<double>(bits);
    case ValueKind::kVoid: return {};
    case ValueKind::kReference: break;
  }
  BROMO_UNREACHABLE();
}

Throws<JavaValue> call_java(Thread& thread, const Method& method,
                            std::span<const JavaValue> arguments) {
  BROMO_ASSERT(thread.state == ThreadState::kRunning && thread.no_safepoint_depth == 0);
  BROMO_ASSERT(!thread.has_exception());
  // Native methods that call each other through JNI pass no Java prologue on the way.
  if (address_of(__builtin_frame_address(0)) < thread.stack_limit) {
    return thread.raise(Error::kStackOverflow);
  }

  uint64_t slots[classfile::kMaxParameterSlots + 1];
  uint32_t count = 0;
  for (const JavaValue& argument : arguments) {
    const bool is_reference = argument.kind() == ValueKind::kReference;
    slots[count] = is_reference ? argument.as_handle().peek().bits() : argument.bits();
    count += slot_count(argument.kind());
  }
  if (count != method.argument_slots) {
    fatal("{} was called with {} argument slots", method.full_name(), count);
  }

  const ValueKind kind = method.result_kind;
  thread.make_room_for_handles();
  const JavaFloatModeScope float_mode;
  const uint64_t result = stubs.call_java(&thread, &method, slots);
  if (thread.has_exception()) return thread.thrown();
  if (kind != ValueKind::kReference) return JavaValue::from_bits(kind, result);
  return JavaValue{thread.handle(Ref::from_bits(static_cast<uint32_t>(result)))};
}

}  // namespace bromo
