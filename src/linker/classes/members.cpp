// Searching classes for their members.
#include "linker/classes/members.h"

#include <algorithm>

#include "classfile/descriptor.h"
#include "layout/metadata/resolved.h"
#include "linker/classes/interface_methods.h"
#include "linker/tables/linkage.h"
#include "linker/tables/well_known.h"

namespace bromo::linker {
namespace {

Method* find_interface_method(const Class& interface, const Signature& signature) {
  Method* method = find_declared_method(interface, signature);
  return method != nullptr && is_overridable(method->access, signature.name) ? method : nullptr;
}

Method* find_in_superinterfaces(const Class& type, const Signature& signature) {
  const std::vector<Method*> defaults = maximally_specific_defaults(type, signature);
  if (defaults.size() == 1) return defaults[0];
  for (const Class* interface : type.linkage->all_interfaces) {
    if (Method* method = find_interface_method(*interface, signature)) return method;
  }
  return nullptr;
}

using SearchedInterfaces = std::vector<const Class*>;

// An interface may be inherited along exponentially many paths, so each is searched once.
Field* find_with_interfaces(const Class& type, std::string_view name, std::string_view descriptor,
                            SearchedInterfaces& searched) {
  if (Field* field = find_declared_field(type, name, descriptor)) return field;
  for (const Class* interface : type.interfaces) {
    if (std::ranges::find(searched, interface) != searched.end()) continue;
    searched.push_back(interface);
    if (Field* field = find_with_interfaces(*interface, name, descriptor, searched)) return field;
  }
  return nullptr;
}

bool has_signature(const Method& method, const Signature& signature) {
  return method.name->text() == signature.name && method.descriptor->text() == signature.descriptor;
}

Method* find_in_first_version(const Class& type, const Signature& signature) {
  if (type.methods.empty()) return nullptr;
  const auto matches = [&](const Method& method) { return has_signature(method, signature); };
  const ClassLinkage& linkage = *type.linkage;
  if (!linkage.method_index.empty()) {
    return find_indexed(linkage.method_index, type.methods, signature.key, matches);
  }
  const uint32_t* keys = linkage.method_keys;
  for (uint32_t index = 0, count = type.methods.size(); index < count; ++index) {
    if (keys[index] == signature.key && matches(type.methods[index])) [[unlikely]]
      return &type.methods[index];
  }
  return nullptr;
}

}  // namespace

Method* find_declared_method(const Class& type, const Signature& signature) {
  Method* method = find_in_first_version(type, signature);
  if (!type.is_redefined || (method != nullptr && !method->current().is_deleted)) [[likely]]
    return method;
  for (AddedMethod* added = type.added_methods; added != nullptr; added = added->next) {
    if (has_signature(added->method, signature) && !added->method.current().is_deleted)
      return &added->method;
  }
  return nullptr;
}

uint32_t position_of(const Method& original) {
  const Class& type = *original.holder;
  if (&original >= type.methods.begin() && &original < type.methods.end())
    return static_cast<uint32_t>(&original - type.methods.begin());
  uint32_t position = type.methods.size();
  for (const AddedMethod* each = type.added_methods; &each->method != &original; each = each->next)
    ++position;
  return position;
}

Method& method_at(const Class& type, uint32_t position) {
  if (position < type.methods.size()) return type.methods[position];
  AddedMethod* added = type.added_methods;
  for (uint32_t passed = type.methods.size(); passed < position; ++passed) added = added->next;
  return added->method;
}

std::vector<Method*> maximally_specific_defaults(const Class& type, const Signature& signature) {
  std::vector<Method*> found;
  for (const Class* interface : type.linkage->all_interfaces) {
    if (Method* method = find_interface_method(*interface, signature))
      add_more_specific(found, *method);
  }
  std::erase_if(found, [](Method* method) { return method->is_abstract(); });
  return found;
}

Method* find_declared_method(const Class& type, std::string_view name,
                             std::string_view descriptor) {
  return find_declared_method(type, Signature{name, descriptor});
}

Method* find_method(const Class& type, std::string_view name, std::string_view descriptor) {
  const Signature signature{name, descriptor};
  if (name.starts_with('<')) return find_declared_method(type, signature);
  for (const Class* holder = &type; holder != nullptr; holder = holder->super) {
    Method* method = find_declared_method(*holder, signature);
    if (method == nullptr) continue;
    const bool is_hidden_from_interface =
        type.is_interface() && holder != &type && (!method->is_public() || method->is_static());
    if (!is_hidden_from_interface) return method;
  }
  return type.linkage == nullptr ? nullptr : find_in_superinterfaces(type, signature);
}

Field* find_declared_field(const Class& type, std::string_view name, std::string_view descriptor) {
  if (type.fields.empty()) return nullptr;
  const auto matches = [&](const Field& field) {
    return field.name->text() == name && field.descriptor->text() == descriptor &&
           !field.is_injected;
  };
  if (const MemberIndex index = type.linkage->field_index; !index.empty()) {
    return find_indexed(index, type.fields, Signature{name, descriptor}.key, matches);
  }
  Field* field = std::find_if(type.fields.begin(), type.fields.end(), matches);
  return field == type.fields.end() ? nullptr : field;
}

Field* find_field(const Class& type, std::string_view name, std::string_view descriptor) {
  SearchedInterfaces searched;
  for (const Class* holder = &type; holder != nullptr; holder = holder->super) {
    if (Field* field = find_with_interfaces(*holder, name, descriptor, searched)) return field;
  }
  return nullptr;
}

bool is_signature_polymorphic(const Method& method) {
  constexpr uint16_t kFlags = AccessFlags::kNative | AccessFlags::kVarargs;
  if ((method.access & kFlags) != kFlags) return false;
  const std::string_view holder = method.holder->name->text();
  return holder == "java/lang/invoke/MethodHandle" || holder == "java/lang/invoke/VarHandle";
}

bool is_trusted_final(const Field& field) {
  return field.is_final() &&
         (field.is_static() || field.holder->is_hidden || field.holder->is_record);
}

bool entry_names(const ClassVersion& version, classfile::PoolIndex index, const Class& type) {
  if (index == 0) return false;
  if (type.is_hidden)
    return load_relaxed(resolved_word(version, index)) == Link<const Class>{&type}.bits();
  return version.pool().class_name(index) == type.name->text();
}

uint16_t class_modifiers(const Class& type) {
  constexpr uint16_t kVisibility =
      AccessFlags::kPublic | AccessFlags::kPrivate | AccessFlags::kProtected;
  if (type.is_primitive()) return type.access;
  if (type.is_array()) {
    return (class_modifiers(*type.component) & kVisibility) | AccessFlags::kAbstract |
           AccessFlags::kFinal;
  }
  uint16_t flags = type.access;
  const classfile::ConstantPool pool = type.pool();
  for (const classfile::InnerClass entry : type.attributes().inner_classes(pool)) {
    if (entry_names(*type.version, entry.inner_class, type)) {
      flags = entry.flags.bits & AccessFlags::kOfInnerClass;
      break;
    }
  }
  return flags & ~AccessFlags::kSuper;
}

std::string external_name(const Method& method) {
  return classfile::external_method(method.holder->external_name(), method.name->text(),
                                    method.descriptor->text());
}

const char* kind_word(const Class& type) {
  if (type.is_interface()) return "interface";
  return type.is_abstract() ? "abstract class" : "class";
}

}  // namespace bromo::linker
