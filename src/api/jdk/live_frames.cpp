// A slot that holds no reference shows its 64 bits. As on HotSpot, a local that has no value shows
// 0, and a long or double local is in the second of its slots. A scalar-replaced object shows as
// null, and a slot that will not be read again may hold anything.
#include "api/jdk/live_frames.h"

#include "classfile/analysis/local_kinds.h"
#include "classfile/analysis/reference_map.h"
#include "classfile/bytecode_stream.h"
#include "heap/allocation.h"
#include "layout/frames/activation_values.h"
#include "layout/frames/held_monitors.h"
#include "linker/tables/boot_members.h"
#include "linker/tables/well_known.h"
#include "runtime/objects/object_builder.h"

namespace bromo::api {
namespace {

using linker::BootField;

constinit linker::BootClass info_class{"java/lang/LiveStackFrameInfo"};
BootField locals_field{info_class, "locals"};
BootField operands_field{info_class, "operands"};
BootField monitors_field{info_class, "monitors"};
BootField mode_field{info_class, "mode"};
linker::BootMethod as_primitive{info_class, "asPrimitive",
                                "(J)Ljava/lang/LiveStackFrame$PrimitiveSlot;"};

enum class Mode : int32_t { kInterpreted = 1, kCompiled };

// The activation is in a call, whose arguments are no longer its own.
uint32_t operand_count(const ActivationWalker& activation, const classfile::ReferenceMap& map) {
  if (activation.scope() != nullptr) return activation.scope()->stack_depth;
  if (!activation.frame().header().is_calling()) return map.stack_depth;
  const Method& method = activation.method();
  return map.stack_depth -
         classfile::stack_effect(method.pool(), {method.code().bytecode, activation.bci()}).pops;
}

void arrange_locals(const ActivationWalker& activation, std::span<SlotValue> values) {
  const auto kinds = classfile::local_kinds_at(activation.method().body(), activation.bci());
  for (size_t local = 0; local < kinds.size(); ++local) {
    if (kinds[local] == classfile::LocalKind::kWideNumber) {
      values[local + 1] = std::exchange(values[local], {});
    } else if (kinds[local] == classfile::LocalKind::kUnset) {
      values[local] = {};
    }
  }
}

Throws<void> store_array(Thread& thread, Handle info, BootField& field,
                         std::span<const JavaValue> values) {
  const auto length = static_cast<int32_t>(values.size());
  const auto array = runtime::build_array(
      thread, heap::allocate_array(thread, *linker::well_known.object_array, length),
      [&](uint32_t i) -> Throws<Handle> {
        if (values[i].kind() == ValueKind::kReference) return values[i].as_handle();
        const auto slot = as_primitive.call(thread, {values[i]});
        if (!slot) return slot.thrown();
        return slot->as_handle();
      });
  if (!array) return array.thrown();
  field.set(info, *array);
  return {};
}

}  // namespace

LiveFrame::LiveFrame(Thread& thread, const ThreadRecord& stack, int32_t depth) {
  thread.process_frames_through(Thread::kAllFrames);
  ActivationWalker activation{stack};
  for (int32_t passed = 0; passed < depth; ++passed) activation.next();
  is_optimized_ = activation.scope() != nullptr;
  for_each_held_monitor(stack, [&](HeldMonitor held) {
    if (held.depth == depth) monitors_.insert(monitors_.begin(), thread.handle(held.object));
  });
  if (activation.method().is_native()) return;

  const Frame& frame = activation.frame();
  Arena arena;
  const classfile::ReferenceMap map = classfile::reference_map_at(
      arena, activation.method().body(), activation.bci(),
      [&](uint32_t slot) { return static_cast<int32_t>(frame.slot(slot)); });
  local_count_ = activation.method().max_locals;
  const uint32_t count = local_count_ + operand_count(activation, map);
  std::vector<SlotValue> values = values_of_activation(frame, activation.scope(), count);
  arrange_locals(activation, values);
  for (const SlotValue& value : values) {
    const bool is_reference = value.is_reference || map.references.contains(slots_.size());
    slots_.push_back(
        is_reference ? JavaValue{thread.handle(Ref::from_bits(static_cast<uint32_t>(value.bits)))}
                     : JavaValue{static_cast<int64_t>(value.bits)});
  }
}

Throws<void> LiveFrame::describe(Thread& thread, Handle info) const {
  mode_field.at<Mode>(info.peek()) = is_optimized_ ? Mode::kCompiled : Mode::kInterpreted;
  const std::span slots{slots_};
  if (!store_array(thread, info, locals_field, slots.first(local_count_)) ||
      !store_array(thread, info, operands_field, slots.subspan(local_count_))) {
    return thread.thrown();
  }
  return store_array(thread, info, monitors_field, monitors_);
}

}  // namespace bromo::api
