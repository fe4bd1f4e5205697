// The methods that stand for invokeBasic and the linkTo family. They are shared by erased
// descriptor, and live for ever.
#include <algorithm>
#include <string>

#include "base/snapshot_section.h"
#include "classfile/descriptor.h"
#include "linker/resolution/member_resolver.h"
#include "linker/tables/inventory.h"
#include "linker/tables/name_table.h"
#include "threads/stubs.h"

namespace bromo::linker {
namespace {

// In the order of HandlePrimitive, from kInvokeBasic.
constexpr std::string_view kNames[] = {"invokeBasic",   "linkToStatic",    "linkToSpecial",
                                       "linkToVirtual", "linkToInterface", "linkToNative"};

struct Instance {
  Link<const Symbol> name;  // The erased descriptor.
  Method method;
};

BROMO_IN_SNAPSHOT Link<NameTable<Instance>> instances[std::size(kNames)];

std::string_view erased_type(std::string_view type) {
  switch (classfile::kind_of(type)) {
    case ValueKind::kReference: return "Ljava/lang/Object;";
    case ValueKind::kBoolean:
    case ValueKind::kByte:
    case ValueKind::kChar:
    case ValueKind::kShort: return "I";
    default: return type;
  }
}

std::string erased_descriptor(std::string_view descriptor) {
  std::string erased = "(";
  for (const std::string_view type : classfile::Parameters{descriptor}) erased += erased_type(type);
  erased += ')';
  return erased += erased_type(classfile::result_descriptor(descriptor));
}

void build(Method& method, const Method& declared, HandlePrimitive primitive,
           const Symbol& descriptor) {
  const uint32_t slots = classfile::parameter_slots(descriptor.text());
  method.entry = stubs.handle_primitives[raw(primitive)];
  method.handle_primitive = primitive;
  method.holder = declared.holder;
  method.name = declared.name;
  method.descriptor = &descriptor;
  method.attribute_list = declared.attribute_list;
  method.access = (declared.access & ~AccessFlags::kVarargs) | AccessFlags::kSynthetic;
  method.argument_slots = static_cast<uint16_t>(declared.is_static() ? slots : slots + 1);
  method.max_locals = method.argument_slots;
  method.result_kind = classfile::result_kind(descriptor.text());
  method.dispatch_index = kNoDispatchIndex;
  method.is_hidden = true;
}

}  // namespace

void reset_handle_primitive_entries() {
  for (const Link<NameTable<Instance>>& table : instances) {
    for_each_named(table, [](Instance& instance) {
      instance.method.entry = stubs.handle_primitives[raw(instance.method.handle_primitive)];
    });
  }
}

void list_handle_primitives(Inventory& inventory) {
  for (const Link<NameTable<Instance>>& table : instances) {
    inventory.add_links_in(table);
    inventory.add_table(table);
    for_each_named(table,
                   [&](Instance& instance) { inventory.add(&instance, RecordGroup::kMethods); });
  }
}

bool is_handle_primitive(const Method& declared) {
  return std::ranges::find(kNames, declared.name->text()) != std::end(kNames);
}

Method* handle_primitive_for(const Method& declared, std::string_view descriptor) {
  const auto index = std::ranges::find(kNames, declared.name->text()) - std::begin(kNames);
  const std::string erased = erased_descriptor(descriptor);
  const MutexLock lock{tables_mutex};
  if (Instance* known = find_named(instances[index], erased)) return &known->method;

  MetadataArena& arena = *declared.holder->arena;
  Instance* instance = arena.make<Instance>();
  if (instance == nullptr || !make_room_for_names(arena, instances[index], 1)) return nullptr;
  instance->name = intern_symbol(erased);
  if (instance->name == nullptr) return nullptr;
  const auto primitive = static_cast<HandlePrimitive>(raw(HandlePrimitive::kInvokeBasic) + index);
  build(instance->method, declared, primitive, *instance->name);
  place_named(*instances[index], *instance);
  return &instance->method;
}

}  // namespace bromo::linker
