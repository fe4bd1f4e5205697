#include "inspect/locals.h"

#include <algorithm>

#include "base/format.h"
#include "classfile/descriptor.h"
#include "heapwalk/values.h"
#include "layout/value_reader.h"

namespace bromo::inspect {
namespace {

using In = ValueLocation::In;

struct Declaration {
  std::string name;
  std::optional<ValueKind> kind;
};

struct SlotValue {
  uint64_t bits = 0;
  bool is_reference = false;  // By the frame's map.
  bool is_dead = false;
  const Class* removed = nullptr;  // Of an object that the optimizer has done without.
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

std::vector<SlotValue> template_values(const Frame& frame, uint32_t count) {
  std::vector<SlotValue> values;
  for (uint32_t slot = 0; slot < count; ++slot) values.push_back({frame.slot(slot)});
  visit_references(frame, [&](Ref& reference) {
    const size_t slot = (address_of(&frame.slot(0)) - address_of(&reference)) / kSlotBytes;
    if (slot < count) values[slot].is_reference = true;
  });
  return values;
}

SlotValue optimized_value(const Frame& frame, const SiteDescription& site, ValueLocation location) {
  const auto index = static_cast<size_t>(location.payload);
  if (location.in == In::kNowhere) return {.is_dead = true};
  if (location.in == In::kVirtualObject) {
    return {.is_reference = true, .removed = site.virtual_objects.at(index).type};
  }
  const bool is_reference =
      location.in == In::kConstantTable ||
      (location.in == In::kStack && std::ranges::count(site.reference_words, index) != 0) ||
      (location.in == In::kRegister && (frame.site->reference_registers >> index & 1) != 0);
  return {read_location(frame, location), is_reference};
}

std::vector<SlotValue> optimized_values(const Frame& frame, const Scope& scope) {
  size_t first = 0;
  for (uint32_t outer = scope.caller; outer != Scope::kOutermost;) {
    const Scope& caller = frame.code->scopes[outer];
    first += caller.method->max_locals + caller.stack_depth;
    outer = caller.caller;
  }
  const SiteDescription site = SiteDescription::decode(*frame.code, *frame.site);
  std::vector<SlotValue> values;
  for (uint32_t slot = 0; slot < scope.method->max_locals; ++slot) {
    values.push_back(optimized_value(frame, site, site.values.at(first + slot)));
  }
  return values;
}

std::vector<Local> decode_locals(heapwalk::HeapReader& heap, const heapwalk::StackEntry& entry) {
  const std::vector<Declaration> declarations = declarations_at(entry.place);
  const std::vector<SlotValue> values =
      entry.scope != nullptr ? optimized_values(*entry.frame, *entry.scope)
                             : template_values(*entry.frame, entry.place.method->max_locals);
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
          {name, describe_value(heap, ValueKind::kReference, value.bits), heap.resolve(reference)});
    } else if (kind && !value.is_dead && !is_stale) {
      locals.push_back({name, describe_value(heap, *kind, value.bits)});
    }
  }
  return locals;
}

}  // namespace

std::vector<Local> read_locals(heapwalk::Snapshot& snapshot, const heapwalk::StackEntry& entry) {
  std::vector<Local> locals;
  if (entry.frame && entry.frame->kind != FrameKind::kNative &&
      !snapshot.memory.attempt([&] { locals = decode_locals(snapshot.heap, entry); })) {
    locals = {{"locals", "(unreadable)"}};
  }
  return locals;
}

}  // namespace bromo::inspect
