#include "api/jvmti/debugging/locals.h"

#include "api/jvmti/core/call.h"
#include "api/jvmti/core/interpreting.h"
#include "api/jvmti/core/thread_states.h"
#include "api/jvmti/debugging/execution_events.h"
#include "api/jvmti/debugging/frame_edits.h"
#include "api/jvmti/debugging/suspension.h"
#include "api/jvmti/inspection/stacks.h"
#include "classfile/analysis/local_kinds.h"
#include "classfile/analysis/reference_map.h"
#include "classfile/descriptor.h"
#include "layout/frames/activation_values.h"
#include "linker/classes/supertypes.h"
#include "linker/loading/loading.h"

namespace bromo::jvmti {
namespace {

using runtime::FrameValues;

struct Local {
  JavaThread thread;
  jint depth;
  jint slot;
  ValueKind kind;
  bool is_receiver = false;
};

bool holds_reference(Arena& arena, const ActivationWalker& activation, uint32_t slot) {
  const auto read = [&](uint32_t index) {
    return static_cast<int32_t>(
        values_of_activation(activation.frame(), activation.scope(), index + 1).back().bits);
  };
  return classfile::reference_map_at(arena, activation.method().body(), activation.bci(), read)
      .references.contains(slot);
}

// For a method without a LocalVariableTable: checks the access against what its stores have left in
// the slots.
jvmtiError check_stores(const ActivationWalker& activation, const Local& local) {
  using enum classfile::LocalKind;
  const auto kinds = classfile::local_kinds_at(activation.method().body(), activation.bci());
  if ((kinds[local.slot] == kReference) != (local.kind == ValueKind::kReference))
    return JVMTI_ERROR_TYPE_MISMATCH;
  const bool covers_reference = slot_count(local.kind) == 2 && kinds[local.slot + 1] == kReference;
  return kinds[local.slot] == kUnset || covers_reference ? JVMTI_ERROR_INVALID_SLOT
                                                         : JVMTI_ERROR_NONE;
}

// Looks the variable up in the method's LocalVariableTable. `descriptor` stays empty if there is no
// table.
jvmtiError find_declaration(const ActivationWalker& activation, const Local& local,
                            std::string_view& descriptor) {
  const Method& method = activation.method();
  bool has_table = false;
  method.code().for_each_row<classfile::LocalVariable>(
      method.pool(), "LocalVariableTable", [&](const classfile::LocalVariable& row) {
        has_table = true;
        if (row.local == local.slot && row.start <= activation.bci() && activation.bci() < row.end)
          descriptor = method.pool().utf8(row.descriptor);
      });
  if (!has_table) return check_stores(activation, local);
  if (descriptor.empty()) return JVMTI_ERROR_INVALID_SLOT;
  const ValueKind declared = classfile::kind_of(descriptor);
  const bool is_narrow = size_log2(declared) < size_log2(ValueKind::kInt);
  return (is_narrow ? ValueKind::kInt : declared) == local.kind ? JVMTI_ERROR_NONE
                                                                : JVMTI_ERROR_TYPE_MISMATCH;
}

// The collector trusts the reference map, so nothing may be read or written against it.
jvmtiError check(const ActivationWalker& activation, const Local& local,
                 std::string_view& descriptor) {
  const Method& method = activation.method();
  if (local.is_receiver && method.is_static()) return JVMTI_ERROR_INVALID_SLOT;
  if (method.is_native()) return JVMTI_ERROR_OPAQUE_FRAME;
  if (local.slot < 0 || local.slot + int64_t{slot_count(local.kind)} > method.max_locals)
    return JVMTI_ERROR_INVALID_SLOT;
  if (const jvmtiError error =
          local.is_receiver ? JVMTI_ERROR_NONE : find_declaration(activation, local, descriptor))
    return error;
  Arena arena;
  return holds_reference(arena, activation, local.slot) == (local.kind == ValueKind::kReference)
             ? JVMTI_ERROR_NONE
             : JVMTI_ERROR_OPAQUE_FRAME;
}

// Returns the slot's index among the values of an optimized activation's site.
size_t value_index(const ActivationWalker& activation, jint slot) {
  return first_value_of(*activation.frame().code, *activation.scope()) + slot;
}

// Returns nullopt if the frame has to be edited first.
using Access = FunctionRef<std::optional<jvmtiError>(const ThreadRecord&, const ActivationWalker&,
                                                     std::string_view descriptor)>;

jvmtiError access_local(Thread& self, const Local& local, Access access) {
  if (is_alive(local.thread.peek()) && !is_current_or_suspended(self, local.thread.peek()))
    return JVMTI_ERROR_THREAD_NOT_SUSPENDED;
  for (;;) {
    bool needs_edit = false;
    const jvmtiError error = with_activation(
        self, local.thread, local.depth,
        [&](const ThreadRecord& stack, const ActivationWalker& activation) {
          std::string_view descriptor;
          if (const jvmtiError problem = check(activation, local, descriptor)) return problem;
          const std::optional<jvmtiError> outcome = access(stack, activation, descriptor);
          needs_edit = !outcome;
          return outcome.value_or(JVMTI_ERROR_NONE);
        });
    if (!needs_edit) return error;
    if (const jvmtiError problem = begin_edit(self, local.thread, local.depth)) return problem;
  }
}

jvmtiError read_local(Thread& self, const Local& local, JavaValue& result) {
  return access_local(self, local,
                      [&](const ThreadRecord& stack, const ActivationWalker& activation,
                          std::string_view) -> std::optional<jvmtiError> {
                        const Frame& frame = activation.frame();
                        if (frame.kind == FrameKind::kTemplate) {
                          result = value_of_bits(self, local.kind, frame.slot(local.slot));
                          return JVMTI_ERROR_NONE;
                        }
                        FrameValues values{frame};
                        const size_t index = value_index(activation, local.slot);
                        const ValueLocation::In place = values.description().values[index].in;
                        if (place == ValueLocation::In::kNowhere) return JVMTI_ERROR_OPAQUE_FRAME;
                        if (!apply_edit(self, local.thread, stack, values) &&
                            place == ValueLocation::In::kVirtualObject)
                          return std::nullopt;
                        result = value_of_bits(self, local.kind, values.read_value(index));
                        return JVMTI_ERROR_NONE;
                      });
}

jvmtiError write_local(Thread& self, const Local& local, JavaValue value) {
  const bool is_reference = local.kind == ValueKind::kReference;
  return access_local(
      self, local,
      [&](const ThreadRecord& stack, const ActivationWalker& activation,
          std::string_view descriptor) -> std::optional<jvmtiError> {
        const Frame& frame = activation.frame();
        if (is_reference && !descriptor.empty() &&
            !fits_type(value.as_handle().peek(), *activation.method().holder, descriptor))
          return JVMTI_ERROR_TYPE_MISMATCH;
        // Only a thread's own record has handles. The frames of an unmounted thread are a copy.
        if (is_virtual(local.thread.peek()) && stack.handle_top == nullptr)
          return JVMTI_ERROR_OPAQUE_FRAME;
        if (frame.kind == FrameKind::kTemplate) {
          frame.slot(local.slot) = is_reference ? value.as_handle().peek().bits() : value.bits();
          // Baseline code remembers which locals are not null.
          interpret_frames(self, stack, [&](const Frame& each) { return each.fp == frame.fp; });
          return JVMTI_ERROR_NONE;
        }
        if (!add_to_edit(local.thread.peek(), stack, frame, value_index(activation, local.slot),
                         value))
          return std::nullopt;
        return JVMTI_ERROR_NONE;
      });
}

template <typename Value>
jvmtiError get_number(Call& call, JavaThread thread, jint depth, jint slot, Value& result) {
  JavaValue value;
  if (const jvmtiError error =
          read_local(call.thread(), {thread, depth, slot, JavaValue{Value{}}.kind()}, value))
    return error;
  const uint64_t bits = value.bits();
  std::memcpy(&result, &bits, sizeof result);
  return JVMTI_ERROR_NONE;
}

jvmtiError give_object(Call& call, const Local& local, jobject& result) {
  JavaValue value;
  if (const jvmtiError error = read_local(call.thread(), local, value)) return error;
  call.give(result, value.as_handle().peek());
  return JVMTI_ERROR_NONE;
}

jvmtiError get_object(Call& call, JavaThread thread, jint depth, jint slot, jobject& result) {
  return give_object(call, {thread, depth, slot, ValueKind::kReference}, result);
}

// Returns null unless the frame is an ordinary native method's frame, and the method still has its
// reference.
Ref native_receiver(const Frame& frame) {
  if (frame.kind != FrameKind::kNative || frame.native_role() != NativeRole::kOrdinary ||
      frame.header().method->is_static() ||
      frame.header().method->handle_primitive != HandlePrimitive::kNone)
    return {};
  return *at_address<Ref>(frame.slot(0));
}

jvmtiError get_receiver(Call& call, JavaThread thread, jint depth, jobject& result) {
  Ref receiver;
  bool is_in_wait = false;
  with_activation(call.thread(), thread, depth,
                  [&](const ThreadRecord& /*stack*/, const ActivationWalker& activation) {
                    if (is_current_or_suspended(call.thread(), thread.peek()))
                      receiver = native_receiver(activation.frame());
                    is_in_wait = activation.frame().native_role() == NativeRole::kSuspends &&
                                 !activation.method().is_static();
                    call.give(result, receiver);
                    return JVMTI_ERROR_NONE;
                  });
  if (!receiver.is_null()) return JVMTI_ERROR_NONE;
  // Object.wait0 keeps no handle, since its frame may be frozen. Its caller has the same receiver.
  return give_object(call, {thread, is_in_wait ? depth + 1 : depth, 0, ValueKind::kReference, true},
                     result);
}

template <typename Value>
jvmtiError set(Call& call, JavaThread thread, jint depth, jint slot, Value value) {
  return write_local(call.thread(), {thread, depth, slot, JavaValue{value}.kind()}, value);
}

}  // namespace

std::vector<ValueKind> argument_kinds(const Method& method) {
  std::vector<ValueKind> kinds;
  if (!method.is_static()) kinds.push_back(ValueKind::kReference);
  for (const std::string_view type : classfile::Parameters{method.descriptor->text()}) {
    kinds.push_back(classfile::kind_of(type));
    if (slot_count(kinds.back()) == 2) kinds.push_back(ValueKind::kVoid);
  }
  return kinds;
}

// Baseline and interpreted frames keep a dead number where it was. Optimized frames do not.
bool has_all_arguments(const ActivationWalker& activation) {
  const std::vector<ValueKind> kinds = argument_kinds(activation.method());
  Arena arena;
  for (uint32_t slot = 0; slot < kinds.size(); ++slot) {
    if (holds_reference(arena, activation, slot) != (kinds[slot] == ValueKind::kReference))
      return false;
    if (activation.scope() == nullptr || kinds[slot] == ValueKind::kVoid) continue;
    if (FrameValues{activation.frame()}.description().values[value_index(activation, slot)].in ==
        ValueLocation::In::kNowhere)
      return false;
  }
  return true;
}

bool fits_type(Ref object, const Class& user, std::string_view descriptor) {
  if (object.is_null()) return true;
  const std::string_view name = classfile::class_name_of(descriptor);
  const Class& actual = class_of(object);
  if (const Class* declared = linker::find_loaded_class(*user.loader, name))
    return actual.is_subtype_of(*declared);
  // The class's loader has not needed that name yet.
  bool has_name = actual.name->text() == name;
  linker::for_each_supertype(actual,
                             [&](const Class& super) { has_name |= super.name->text() == name; });
  return has_name;
}

void add_local_functions(FunctionTable& table) {
  constexpr During kLive = During::kLive;
  constexpr Can kCan = Can::kAccessLocals;
  offer<get_object, kLive, kCan>(table.GetLocalObject);
  offer<get_receiver, kLive, kCan>(table.GetLocalInstance);
  offer<get_number<jint>, kLive, kCan>(table.GetLocalInt);
  offer<get_number<jlong>, kLive, kCan>(table.GetLocalLong);
  offer<get_number<jfloat>, kLive, kCan>(table.GetLocalFloat);
  offer<get_number<jdouble>, kLive, kCan>(table.GetLocalDouble);
  offer<set<Handle>, kLive, kCan>(table.SetLocalObject);
  offer<set<jint>, kLive, kCan>(table.SetLocalInt);
  offer<set<jlong>, kLive, kCan>(table.SetLocalLong);
  offer<set<jfloat>, kLive, kCan>(table.SetLocalFloat);
  offer<set<jdouble>, kLive, kCan>(table.SetLocalDouble);
}

}  // namespace bromo::jvmti
