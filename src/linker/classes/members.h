// Looking up fields and methods by name (JVMS 5.4.3.2 to 5.4.3.4). Nothing here checks access,
// loads a class or reaches a safepoint.
#pragma once

#include <string>
#include <string_view>

#include "layout/metadata/method.h"

namespace bromo::linker {

// Injected fields are never found.
Field* find_declared_field(const Class& type, std::string_view name, std::string_view descriptor);
Method* find_declared_method(const Class& type, std::string_view name, std::string_view descriptor);

// Returns the method's index, which never changes, among all the methods that the class has ever
// declared.
uint32_t position_of(const Method& original);
Method& method_at(const Class& type, uint32_t position);

// Searches the class, its superinterfaces and then its superclass.
Field* find_field(const Class& type, std::string_view name, std::string_view descriptor);

// Searches the class and its superclasses (Object, for an interface or array), then the maximally
// specific methods of its superinterfaces. Constructors are not inherited.
Method* find_method(const Class& type, std::string_view name, std::string_view descriptor);

// How a virtual or interface call of `method` finds its target; see `select_method`.
inline Dispatch dispatch_of(const Method& method) {
  if (method.dispatch_index == kNoDispatchIndex) return Dispatch::kDirect;
  return method.holder->is_interface() ? Dispatch::kInterface : Dispatch::kVirtual;
}

// Whether the method is one of the native methods of MethodHandle or VarHandle that take any
// descriptor.
bool is_signature_polymorphic(const Method& method);

// Whether the field is final, and is static or belongs to a record or hidden class, so that
// reflection cannot change it.
bool is_trusted_final(const Field& field);

// Whether a class entry of the pool names `type`. A hidden class is named only by its own
// `this_class`.
bool entry_names(const ClassVersion& version, classfile::PoolIndex index, const Class& type);

// What Class.getModifiers returns.
uint16_t class_modifiers(const Class& type);

// Returns text such as "void java.lang.Thread.sleep(long, int)".
std::string external_name(const Method& method);

}  // namespace bromo::linker
