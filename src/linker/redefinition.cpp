#include "linker/redefinition.h"

#include <tsl/robin_set.h>

#include "base/options/options.h"
#include "classfile/analysis/code_equivalence.h"
#include "code/installer.h"
#include "heap/access.h"
#include "layout/metadata/intrinsic.h"
#include "linker/classes/class_factory.h"
#include "linker/classes/members.h"
#include "linker/classes/mirrors.h"
#include "linker/loaders/loaders.h"
#include "linker/loading/synthetic_classes.h"
#include "linker/tables/class_versions.h"
#include "linker/tables/library_members.h"
#include "linker/tables/metadata_room.h"

namespace bromo::linker {
namespace {

using classfile::Attributes;
using classfile::ClassFile;
using classfile::ConstantPool;
using classfile::PoolIndex;
using Names = std::vector<std::string_view>;

BootField redefinition_count{library::class_class, "classRedefinedCount"};

Names sorted_names(const ConstantPool& pool, classfile::Table<PoolIndex> classes) {
  Names names;
  for (const PoolIndex index : classes) names.push_back(pool.class_name(index));
  std::ranges::sort(names);
  return names;
}

// Returns the parts of a class's attributes that a redefinition must not change.
std::array<Names, 4> structure_of(const ConstantPool& pool, Attributes attributes) {
  Names host;
  if (const PoolIndex index = attributes.nest_host(pool)) host.push_back(pool.class_name(index));
  Names components;
  for (const classfile::RecordComponent each : attributes.record_components(pool).value_or(
           classfile::Table<classfile::RecordComponent>{})) {
    components.insert(components.end(), {pool.utf8(each.name), pool.utf8(each.descriptor),
                                         each.attributes.signature(pool).value_or("")});
  }
  return {host, components, sorted_names(pool, attributes.nest_members(pool)),
          sorted_names(
              pool, attributes.permitted_subclasses(pool).value_or(classfile::Table<PoolIndex>{}))};
}

bool has_same_supertypes(const Class& type, const ClassFile& file) {
  Names before{type.super == nullptr ? "" : type.super->name->text()};
  for (const Class* each : type.interfaces) before.push_back(each->name->text());
  Names after{file.super_class == 0 ? "" : file.pool().class_name(file.super_class)};
  for (const PoolIndex index : file.interfaces()) after.push_back(file.pool().class_name(index));
  return before == after;
}

bool has_same_fields(const Class& type, const ClassFile& file) {
  const auto declared = type.fields.span().first(
      std::ranges::count_if(type.fields, [](const Field& field) { return !field.is_injected; }));
  return std::ranges::equal(
      declared, file.fields, [&](const Field& field, const classfile::FieldInfo& info) {
        return field.name->text() == file.pool().utf8(info.name) &&
               field.descriptor->text() == file.pool().utf8(info.descriptor) &&
               field.access == (info.flags.bits & AccessFlags::kOfField);
      });
}

Method* counterpart(const Class& type, const ClassFile& file, const classfile::MethodInfo& info) {
  return find_declared_method(type, file.pool().utf8(info.name), file.pool().utf8(info.descriptor));
}

bool is_object_constructor(const Method& method) {
  return method.holder->super == nullptr && method.is_constructor();
}

// A method may become native, or cease to be: that is how an agent wraps a native method.
bool has_same_modifiers(const Method& method, const classfile::MethodInfo& info) {
  return ((method.access ^ info.flags.bits) & AccessFlags::kOfMethod & ~AccessFlags::kNative) == 0;
}

// Whether a redefinition may add or delete the method. No dispatch table has such a method.
bool may_be_added_or_deleted(std::string_view name, AccessFlags flags) {
  return options().redefinition_adds_methods && !name.starts_with('<') && flags.is_private() &&
         (flags.is_static() || flags.is_final());
}

Incompatibility compare_methods(const Class& type, const ClassFile& file) {
  tsl::robin_set<const Method*> kept;
  for (const classfile::MethodInfo& info : file.methods) {
    const Method* method = counterpart(type, file, info);
    if (method == nullptr) {
      if (may_be_added_or_deleted(file.pool().utf8(info.name), info.flags)) continue;
      return Incompatibility::kMethodAdded;
    }
    if (!has_same_modifiers(*method, info)) return Incompatibility::kMethodModifiers;
    if (is_object_constructor(*method) && file.body(info).code.bytecode.size() != 1)
      return Incompatibility::kObjectConstructor;
    kept.insert(method);
  }
  bool lacks_any = false;
  for_each_declared_method(type, [&](const Method& method) {
    lacks_any |=
        !kept.contains(&method) && !may_be_added_or_deleted(method.name->text(), {method.access});
  });
  return lacks_any ? Incompatibility::kMethodDeleted : Incompatibility::kNone;
}

template <typename T>
T& take_first(std::span<T>& records) {
  return std::exchange(records, records.subspan(1)).front();
}

// A method that comes back takes its old original, so that redefining to and fro takes no memory.
Method* find_original(const Class& type, const ClassFile& file, const classfile::MethodInfo& info) {
  Method* found = counterpart(type, file, info);
  if (found != nullptr && has_same_modifiers(*found, info)) return found;
  found = nullptr;
  const std::string_view name = file.pool().utf8(info.name);
  for_each_original_method(type, [&](Method& each) {
    if (each.name->text() == name && each.descriptor->text() == file.pool().utf8(info.descriptor) &&
        has_same_modifiers(each, info))
      found = &each;
  });
  return found;
}

// Makes a copy of `old` that has no code, and has not run. The copy keeps the native function, even
// as a wrapper.
Method& make_replacement(Method& old, PreparedVersion& prepared,
                         const classfile::MethodInfo& info) {
  Method& method = take_first(prepared.replacements);
  method = old;
  method.predecessor = &old;
  method.access = info.flags.bits & AccessFlags::kOfMethod;
  method.attribute_list = old.original().attribute_list;
  method.bytecode = method.code_attribute = {};
  method.bytecode_length = 0;
  method.max_locals = method.argument_slots;
  method.max_stack = 0;
  method.profile = {};
  method.baseline_code = method.optimized_code = method.osr_code = {};
  method.history = {};
  method.frame_maps = {};
  method.probes = {};
  method.is_obsolete = method.is_deleted = false;
  method.is_queued = method.is_unoptimizable = false;
  method.deoptimization_count = 0;
  attach_code(method, *prepared.version, info);
  return method;
}

bool has_equivalent_code(const Method& old, const Method& method) {
  if (old.bytecode == nullptr || method.bytecode == nullptr)
    return old.is_native() && method.is_native();
  const auto source = [](const Method& each) {
    return classfile::CodeSource{each.code(), each.pool(), each.version->attributes()};
  };
  return classfile::is_equivalent(source(old), source(method));
}

Method& replace(Method& original, PreparedVersion& prepared, const classfile::MethodInfo& info) {
  Method& old = original.current();
  Method& method = make_replacement(old, prepared, info);
  if (!has_equivalent_code(old, method)) {
    // What the VM knows of the library's method no longer holds.
    method.intrinsic = Intrinsic::kNone;
    for (Method* each = &old; each != nullptr && !each->is_obsolete; each = each->predecessor)
      each->is_obsolete = true;
  }
  // An outdated method may outlive the next version, so it leads to the newest through the
  // original.
  old.replacement = &original;
  original.replacement = &method;
  code::refresh_entry(old);
  code::refresh_entry(original);
  return method;
}

// Call sites that have resolved the method go on calling it, and reach a replacement that has no
// code and throws.
void delete_method(Method& original, PreparedVersion& prepared) {
  classfile::MethodInfo without_code{};
  without_code.flags.bits = original.access & ~AccessFlags::kNative;
  Method& method = replace(original, prepared, without_code);
  method.is_deleted = method.is_obsolete = true;
}

// A replacement dies with its version, so each version needs its own.
bool needs_replacement(const Method& original, const classfile::MethodInfo& info) {
  if (is_object_constructor(original)) return false;
  const bool is_added = position_of(original) >= original.holder->methods.size();
  return info.code_offset != 0 || original.bytecode != nullptr || original.replacement != nullptr ||
         is_added;
}

void redefine_methods(Class& type, PreparedVersion& prepared, const ClassFile& file) {
  // A method whose attributes stay null is not in the new file.
  for_each_original_method(type, [](Method& original) { original.attribute_list = {}; });
  for (AddedMethod* added = type.added_methods; added != nullptr; added = added->next)
    added->method.version = prepared.version;
  for (const classfile::MethodInfo& info : file.methods) {
    Method* found = find_original(type, file, info);
    Method& original =
        found != nullptr ? *found : add_method(type, take_first(prepared.additions), info);
    original.attribute_list = prepared.version->at_offset(info.attributes_offset);
    if (needs_replacement(original, info)) replace(original, prepared, info);
  }
  for_each_original_method(type, [&](Method& original) {
    if (original.attribute_list == nullptr) delete_method(original, prepared);
  });
}

}  // namespace

Incompatibility find_incompatibility(const Class& type, const ClassFile& file) {
  if (file.name() != type.name->text()) return Incompatibility::kName;
  if (!has_same_supertypes(type, file)) return Incompatibility::kHierarchy;
  if (type.access != (file.flags.bits & AccessFlags::kOfClass))
    return Incompatibility::kClassModifiers;
  if (structure_of(type.pool(), type.attributes()) != structure_of(file.pool(), file.attributes()))
    return Incompatibility::kClassAttribute;
  if (!has_same_fields(type, file)) return Incompatibility::kFields;
  return compare_methods(type, file);
}

Throws<Class*> prepare_keeper(Thread& thread, Class& type) {
  const auto keeper = create_keeper(thread, type);
  if (!keeper) return keeper;
  heap::mirror_of(thread, **keeper);
  if (!add_constant(thread, **keeper, heap::mirror_of(thread, type))) return thread.thrown();
  if (type.constant_count == 0 && !add_constant(thread, type, {})) return thread.thrown();
  return keeper;
}

ClassVersion& hold_version(Thread& thread, const Class& type) {
  heap::mirror_of(thread, *type.version->keeper);
  return *type.version;
}

Throws<PreparedVersion> prepare_version(Thread& thread, Class& type, Class& keeper,
                                        const ClassFile& file,
                                        std::span<const uint8_t> untransformed) {
  const size_t addition_count =
      std::ranges::count_if(file.methods, [&](const classfile::MethodInfo& info) {
        return find_original(type, file, info) == nullptr;
      });
  size_t original_count = addition_count;
  for_each_original_method(type, [&](const Method& /*original*/) { ++original_count; });
  LinkSpan<Method> replacements;
  LinkSpan<AddedMethod> additions;
  const auto attempt = [&] {
    return keeper.arena->make_array(replacements, original_count) &&
           type.arena->make_array(additions, addition_count) &&
           create_version(type, keeper, file, untransformed);
  };
  const size_t bytes = version_bytes(file, untransformed) + original_count * sizeof(Method);
  if (!admit_metadata(thread, type.loader->kind, bytes, attempt)) return thread.thrown();
  return PreparedVersion{keeper.kept_version, replacements.span(), additions.span()};
}

void redefine_class(Class& type, PreparedVersion prepared, const ClassFile& file) {
  ClassVersion& version = *prepared.version;
  set_spare_constant(type, version.keeper->mirror);
  type.version = &version;
  type.is_redefined = true;
  type.major_version = file.major_version;
  type.minor_version = file.minor_version;
  for (size_t i = 0; i < file.fields.size(); ++i)
    type.fields[i].attribute_list = version.at_offset(file.fields[i].attributes_offset);
  redefine_methods(type, prepared, file);

  // The library drops what reflection has cached, which includes inherited members.
  for_each_class([&](const Class& each) {
    const Ref mirror = heap::mirror_if_alive(each);
    if (!mirror.is_null() && each.is_subtype_of(type)) ++redefinition_count.at<int32_t>(mirror);
  });
}

}  // namespace bromo::linker
