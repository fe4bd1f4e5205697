// What java.lang.Class asks about a class: its supertypes, attributes, nesting and members.
#include <vector>

#include "api/entry.h"
#include "classfile/version.h"
#include "heap/allocation.h"
#include "linker/classes/members.h"
#include "linker/loaders/access.h"
#include "linker/redefinition.h"
#include "linker/resolution/linking.h"
#include "linker/resolution/nests.h"
#include "linker/resolution/resolution.h"
#include "linker/tables/strings.h"
#include "linker/tables/well_known.h"
#include "runtime/objects/object_builder.h"
#include "runtime/objects/reflection.h"

namespace bromo::api {
namespace {

using classfile::InnerClass;
using classfile::PoolIndex;
using linker::BootClass;
using linker::hold_version;
using Classes = std::vector<Link<Class>>;

constinit BootClass field_class{"java/lang/reflect/Field"};
constinit BootClass method_class{"java/lang/reflect/Method"};
constinit BootClass constructor_class{"java/lang/reflect/Constructor"};
constinit BootClass component_class{"java/lang/reflect/RecordComponent"};
constinit BootClass fatal_error_class{"java/lang/VirtualMachineError"};

bool has_class_file(const Class& type) { return !type.is_array() && !type.is_primitive(); }

classfile::Table<InnerClass> inner_classes_of(const Class& type) {
  if (!has_class_file(type)) return {};
  return type.attributes().inner_classes(type.pool());
}

// What the InnerClasses attribute of `holder` says of `inner`.
std::optional<InnerClass> find_inner_class(const Class& holder, const Class& inner) {
  for (const InnerClass entry : inner_classes_of(holder)) {
    if (linker::entry_names(*holder.version, entry.inner_class, inner)) return entry;
  }
  return std::nullopt;
}

Throws<void> check_agreement(Thread& thread, const Class& outer, const Class& inner) {
  const auto claim = find_inner_class(outer, inner);
  if (claim && linker::entry_names(*outer.version, claim->outer_class, outer)) return {};
  return thread.raise(Error::kIncompatibleClassChange,
                      "{} and {} disagree on InnerClasses attribute", outer.external_name(),
                      inner.external_name());
}

// Leaves out the classes that cannot be resolved.
Throws<void> append_resolvable(Thread& thread, Class& holder, classfile::Table<PoolIndex> indices,
                               Classes& classes) {
  if (indices.size() == 0) return {};
  ClassVersion& version = hold_version(thread, holder);
  for (const PoolIndex index : indices) {
    const auto type = linker::resolve_class(thread, version, index);
    if (!type && fatal_error_class.is_instance(thread.pending_exception)) return type.thrown();
    if (!type) thread.take_exception();
    if (type && !type->is_array()) classes.emplace_back(*type);
  }
  return {};
}

Throws<Handle> nest_members(Thread& thread, Class& type) {
  const auto host = linker::nest_host(thread, type);
  if (!host) return host.thrown();
  Classes listed;
  const auto indices = host->attributes().nest_members(host->pool());
  if (!append_resolvable(thread, **host, indices, listed)) return thread.thrown();
  Classes members{*host};
  for (Class* candidate : listed) {
    const auto its_host = linker::nest_host(thread, *candidate);
    if (!its_host) return its_host.thrown();
    if (*its_host == *host) members.emplace_back(candidate);
  }
  return runtime::new_class_array(thread, members);
}

// Returns {class, name, descriptor}; outside a method, the last two are null.
Throws<Handle> enclosing_method(Thread& thread, Class& type) {
  if (!has_class_file(type)) return Handle{};
  ClassVersion& version = hold_version(thread, type);
  const auto enclosing = type.attributes().enclosing_method(type.pool());
  if (!enclosing) return Handle{};
  return runtime::build_array(
      thread, heap::allocate_array(thread, *linker::well_known.object_array, 3),
      [&](uint32_t i) -> Throws<Handle> {
        if (i == 0) {
          const auto holder = linker::resolve_class(thread, version, enclosing->enclosing_class);
          if (!holder) return holder.thrown();
          return thread.handle(holder->mirror);
        }
        if (enclosing->name_and_type == 0) return Handle{};
        const auto [name, descriptor] = version.pool().name_and_type(enclosing->name_and_type);
        return linker::new_string(thread, i == 1 ? name : descriptor);
      });
}

Throws<Handle> declared_methods(Thread& thread, Class& type, bool constructors, bool public_only) {
  if (!linker::link_class(thread, type)) return thread.thrown();
  std::vector<const Method*> chosen;
  for_each_declared_method(type, [&](const Method& method) {
    const bool is_wanted =
        constructors ? method.is_constructor() : !method.name->text().starts_with('<');
    if (is_wanted && (method.is_public() || !public_only)) chosen.push_back(&method);
  });
  BootClass& element = constructors ? constructor_class : method_class;
  return runtime::build_array(
      thread, element.allocate_array(thread, static_cast<jint>(chosen.size())),
      [&](uint32_t i) { return runtime::reflect_method(thread, *chosen[i]); });
}

jbyteArray class_attribute(JNIEnv* env, jclass mirror, std::string_view name) {
  return enter(env, [&](Thread& thread) -> Throws<Handle> {
    const Class& type = class_of(mirror);
    if (!has_class_file(type)) return Handle{};
    return runtime::attribute_bytes(thread, hold_version(thread, type), type.attributes(), name);
  });
}

}  // namespace

BROMO_EXPORT jstring JVM_InitClassName(JNIEnv* env, jclass mirror) {
  return enter(
      env, [&](Thread& thread) { return runtime::class_name_string(thread, class_of(mirror)); });
}

BROMO_EXPORT jobjectArray JVM_GetClassInterfaces(JNIEnv* env, jclass mirror) {
  return enter(env, [&](Thread& thread) {
    const Class& type = class_of(mirror);
    const Link<Class> of_arrays[] = {linker::well_known.cloneable, linker::well_known.serializable};
    if (type.is_array()) return runtime::new_class_array(thread, of_arrays);
    return runtime::new_class_array(thread, type.interfaces.span());
  });
}

BROMO_EXPORT jboolean JVM_IsHiddenClass(JNIEnv* env, jclass mirror) {
  return enter(
      env, [&](Thread&) { return has_class_file(class_of(mirror)) && class_of(mirror).is_hidden; });
}

BROMO_EXPORT jboolean JVM_IsRecord(JNIEnv* env, jclass mirror) {
  return enter(env, [&](Thread&) -> bool { return class_of(mirror).is_record; });
}

BROMO_EXPORT jint JVM_GetClassAccessFlags(JNIEnv* env, jclass mirror) {
  return enter(env, [&](Thread&) -> jint {
    const Class& type = class_of(mirror);
    if (!type.is_primitive()) return type.is_array() ? 0 : type.access;
    return AccessFlags::kPublic | AccessFlags::kFinal | AccessFlags::kAbstract;
  });
}

BROMO_EXPORT jint JVM_GetClassFileVersion(JNIEnv* env, jclass mirror) {
  return enter(env, [&](Thread&) {
    const Class& type = class_of(mirror);
    if (!has_class_file(type)) return jint{classfile::kNewestVersion};
    return static_cast<jint>(uint32_t{type.minor_version} << 16 | type.major_version);
  });
}

BROMO_EXPORT jstring JVM_GetClassSignature(JNIEnv* env, jclass mirror) {
  return enter(env, [&](Thread& thread) -> Throws<Handle> {
    const Class& type = class_of(mirror);
    if (!has_class_file(type)) return Handle{};
    return runtime::generic_signature(thread, hold_version(thread, type), type.attributes());
  });
}

BROMO_EXPORT jbyteArray JVM_GetClassAnnotations(JNIEnv* env, jclass mirror) {
  return class_attribute(env, mirror, "RuntimeVisibleAnnotations");
}

BROMO_EXPORT jbyteArray JVM_GetClassTypeAnnotations(JNIEnv* env, jclass mirror) {
  return class_attribute(env, mirror, "RuntimeVisibleTypeAnnotations");
}

// --- Nesting

BROMO_EXPORT jstring JVM_GetSimpleBinaryName(JNIEnv* env, jclass mirror) {
  return enter(env, [&](Thread& thread) -> Throws<Handle> {
    const Class& type = class_of(mirror);
    const auto entry = find_inner_class(type, type);
    if (!entry || entry->simple_name == 0) return Handle{};
    return linker::intern_string(thread,
                                 hold_version(thread, type).pool().utf8(entry->simple_name));
  });
}

BROMO_EXPORT jclass JVM_GetDeclaringClass(JNIEnv* env, jclass mirror) {
  return enter(env, [&](Thread& thread) {
    Class& type = class_of(mirror);
    const auto entry = find_inner_class(type, type);
    if (!entry || entry->outer_class == 0) return Ref{};
    const auto outer = linker::resolve_class(thread, *type.version, entry->outer_class);
    return outer && check_agreement(thread, **outer, type) ? outer->mirror : Ref{};
  });
}

BROMO_EXPORT jobjectArray JVM_GetDeclaredClasses(JNIEnv* env, jclass mirror) {
  return enter(env, [&](Thread& thread) -> Throws<Handle> {
    Class& type = class_of(mirror);
    Classes members;
    if (!has_class_file(type)) return runtime::new_class_array(thread, members);
    ClassVersion& version = hold_version(thread, type);
    for (const InnerClass entry : inner_classes_of(type)) {
      if (!linker::entry_names(version, entry.outer_class, type)) continue;
      const auto member = linker::resolve_class(thread, version, entry.inner_class);
      if (!member) return member.thrown();
      members.emplace_back(*member);
    }
    return runtime::new_class_array(thread, members);
  });
}

BROMO_EXPORT jobjectArray JVM_GetEnclosingMethodInfo(JNIEnv* env, jclass mirror) {
  return enter(env, [&](Thread& thread) { return enclosing_method(thread, class_of(mirror)); });
}

BROMO_EXPORT jclass JVM_GetNestHost(JNIEnv* env, jclass mirror) {
  return enter(
      env, [&](Thread& thread) { return mirror_of(linker::nest_host(thread, class_of(mirror))); });
}

BROMO_EXPORT jobjectArray JVM_GetNestMembers(JNIEnv* env, jclass mirror) {
  return enter(env, [&](Thread& thread) { return nest_members(thread, class_of(mirror)); });
}

BROMO_EXPORT jboolean JVM_AreNestMates(JNIEnv* env, jclass one, jclass other) {
  return enter(env, [&](Thread& thread) {
    return linker::are_nestmates(thread, class_of(one), class_of(other));
  });
}

BROMO_EXPORT jobjectArray JVM_GetPermittedSubclasses(JNIEnv* env, jclass mirror) {
  return enter(env, [&](Thread& thread) -> Throws<Handle> {
    Class& type = class_of(mirror);
    if (!has_class_file(type)) return Handle{};
    const auto indices = type.attributes().permitted_subclasses(type.pool());
    if (!indices) return Handle{};
    Classes permitted;
    if (!append_resolvable(thread, type, *indices, permitted)) return thread.thrown();
    return runtime::new_class_array(thread, permitted);
  });
}

// --- Members

BROMO_EXPORT jobjectArray JVM_GetRecordComponents(JNIEnv* env, jclass mirror) {
  return enter(env, [&](Thread& thread) -> Throws<Handle> {
    Class& type = class_of(mirror);
    if (!has_class_file(type)) return Handle{};
    const ClassVersion& version = hold_version(thread, type);
    const auto components = type.attributes().record_components(type.pool());
    if (!components) return Handle{};
    return runtime::build_array(
        thread, component_class.allocate_array(thread, static_cast<jint>(components->size())),
        [&](uint32_t i) {
          return runtime::reflect_record_component(thread, version, (*components)[i]);
        });
  });
}

BROMO_EXPORT jobjectArray JVM_GetClassDeclaredFields(JNIEnv* env, jclass mirror,
                                                     jboolean public_only) {
  return enter(env, [&](Thread& thread) -> Throws<Handle> {
    Class& type = class_of(mirror);
    if (!linker::link_class(thread, type)) return thread.thrown();
    std::vector<const Field*> chosen;
    for (const Field& field : type.fields) {
      const bool is_public = (field.access & AccessFlags::kPublic) != 0;
      if (!field.is_injected && (is_public || public_only == JNI_FALSE)) chosen.push_back(&field);
    }
    return runtime::build_array(
        thread, field_class.allocate_array(thread, static_cast<jint>(chosen.size())),
        [&](uint32_t i) { return runtime::reflect_field(thread, *chosen[i]); });
  });
}

BROMO_EXPORT jobjectArray JVM_GetClassDeclaredMethods(JNIEnv* env, jclass mirror,
                                                      jboolean public_only) {
  return enter(env, [&](Thread& thread) {
    return declared_methods(thread, class_of(mirror), false, public_only != JNI_FALSE);
  });
}

BROMO_EXPORT jobjectArray JVM_GetClassDeclaredConstructors(JNIEnv* env, jclass mirror,
                                                           jboolean public_only) {
  return enter(env, [&](Thread& thread) {
    return declared_methods(thread, class_of(mirror), true, public_only != JNI_FALSE);
  });
}

}  // namespace bromo::api
