#include "inspect/vm/locals.h"

#include <algorithm>

#include "base/format.h"
#include "classfile/descriptor.h"
#include "heapwalk/objects/values.h"
#include "heapwalk/objects/vm_object_reader.h"
#include "heapwalk/threads/intact_code.h"
#include "layout/frames/activation_values.h"

namespace bromo::inspect {
namespace {

struct Declaration {
  std::string name;
  std::optional<ValueKind> kind;
};

std::vector<Declaration> declarations_at(TraceEntry place) {
  const Method& method = *place.method;
  std::vector<Declaration> slots(std::max(method.max_locals, method.argument_slots));
  uint32_t next = 0;
  if (!method.is_static()) slots[next++] = {"this", ValueKind::kReference};
  for (const std::string_view type : classfile::Parameters{method.descriptor->text()}) {
    slots[next].kind = classfile::kind_of(type);
    next += slot_count(classfile::kind_of(type));
  }
  const classfile::ConstantPool pool = method.pool();
  for (const classfile::Attribute attribute : method.code().attributes().all()) {
    if (pool.utf8(attribute.name) != "LocalVariableTable") continue;
    for (const auto row : classfile::Table<classfile::LocalVariable>::at(attribute.body.data())) {
      if (place.bci < row.start || place.bci >= row.end) continue;
      slots.at(row.local) = {std::string{pool.utf8(row.name)},
                             classfile::kind_of(pool.utf8(row.descriptor))};
    }
  }
  for (uint32_t slot = 0; slot < slots.size(); ++slot) {
    if (slots[slot].name.empty()) slots[slot].name = format("slot {}", slot);
  }
  return slots;
}

std::vector<Local> decode_locals(heapwalk::HeapReader& heap, const heapwalk::StackEntry& entry) {
  const std::vector<Declaration> declarations = declarations_at(entry.place);
  const std::vector<SlotValue> values =
      values_of_activation(*entry.frame, entry.scope, entry.place.method->max_locals);
  const auto describe = [&](ValueKind kind, uint64_t bits) {
    return heapwalk::VmObjectReader{heap}.describe_value(heapwalk::value_of(kind, bits));
  };
  std::vector<Local> locals;
  for (size_t slot = 0; slot < values.size(); ++slot) {
    const auto& [name, kind] = declarations[slot];
    const SlotValue& value = values[slot];
    const auto reference = Ref::from_bits(static_cast<uint32_t>(value.bits));
    // The collector has not kept such a slot up to date.
    const bool is_stale =
        kind == ValueKind::kReference && !value.is_reference && !reference.is_null();
    if (value.removed != nullptr) {
      locals.push_back({name, format("{}, never allocated", heapwalk::type_name(*value.removed))});
    } else if (value.is_reference) {
      locals.push_back(
          {name, describe(ValueKind::kReference, value.bits), heap.resolve(reference)});
    } else if (kind && !value.is_dead && !is_stale) {
      locals.push_back({name, describe(*kind, value.bits)});
    }
  }
  return locals;
}

}  // namespace

std::vector<Local> read_locals(heapwalk::Snapshot& snapshot, const heapwalk::StackEntry& entry) {
  if (!entry.frame || entry.frame->kind == FrameKind::kNative) return {};
  std::vector<Local> locals = {{"locals", "(unreadable)"}};
  snapshot.memory.attempt([&] {
    if (heapwalk::has_intact_code(*entry.place.method) && heapwalk::has_intact_code(*entry.frame))
      locals = decode_locals(snapshot.heap, entry);
  });
  return locals;
}

}  // namespace bromo::inspect
