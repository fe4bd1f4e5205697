// Looking up the members that the VM names. Racing threads find the same member.
#include "linker/tables/boot_members.h"

#include <algorithm>

#include "heap/access.h"
#include "heap/allocation.h"
#include "linker/classes/members.h"
#include "linker/loading/loading.h"
#include "linker/resolution/linking.h"

namespace bromo::linker {
namespace {

constinit BootField* first_field = nullptr;
constinit BootMethod* first_method = nullptr;

const Field* find_field_named(const Class& holder, std::string_view name) {
  const auto* found =
      std::ranges::find(holder.fields, name, [](const Field& field) { return field.name->text(); });
  return found == holder.fields.end() ? nullptr : found;
}

}  // namespace

BootField::BootField(BootClass& holder, const char* name)
    : holder_{&holder}, name_{name}, next_{std::exchange(first_field, this)} {}

BootMethod::BootMethod(BootClass& holder, const char* name, const char* descriptor)
    : holder_{&holder},
      name_{name},
      descriptor_{descriptor},
      next_{std::exchange(first_method, this)} {}

Class* BootClass::find() {
  Class* type = find_loaded_class(boot_loader(), name_);
  if (type != nullptr) store_release(class_, type);
  return type;
}

Throws<Class*> BootClass::load(Thread& thread) {
  if (Class* type = if_loaded()) return type;
  return load_class(thread, boot_loader(), name_);
}

Throws<Class*> BootClass::initialize(Thread& thread) {
  const auto type = load(thread);
  if (type && !initialize_class(thread, **type)) return thread.thrown();
  return type;
}

Throws<Handle> BootClass::allocate(Thread& thread) {
  const auto type = initialize(thread);
  if (!type) return type.thrown();
  return heap::allocate_instance(thread, **type);
}

Throws<Handle> BootClass::allocate_array(Thread& thread, int32_t length) {
  const auto type = load(thread);
  if (!type) return type.thrown();
  const auto array_class = array_class_of(thread, **type);
  if (!array_class) return array_class.thrown();
  return heap::allocate_array(thread, **array_class, length);
}

const Field& BootField::find() {
  const Class* holder = holder_->if_loaded();
  if (holder == nullptr) fatal("{}.{} is used before its class is loaded", holder_->name(), name_);
  const Field* found = find_field_named(*holder, name_);
  if (found == nullptr) fatal("the class library has no field {}.{}", holder_->name(), name_);
  store_release(field_, found);
  return *found;
}

Ref BootField::get(Ref object) { return heap::load_reference(object, offset()); }

void BootField::set(Ref object, Ref value) { heap::store_reference(object, offset(), value); }

Method& BootMethod::find(const Class& holder) {
  Method* method = load_acquire(method_);
  if (method != nullptr) return *method;
  method = find_declared_method(holder, name_, descriptor_);
  if (method == nullptr) {
    fatal("the class library has no method {}.{}{}", holder_->name(), name_, descriptor_);
  }
  store_release(method_, method);
  return *method;
}

bool BootMethod::is(const Method& method) {
  return method.holder == holder_->if_loaded() && &method == &find(*method.holder);
}

Throws<Method*> BootMethod::load(Thread& thread) {
  const auto holder = holder_->load(thread);
  if (!holder || !link_class(thread, **holder)) return thread.thrown();
  return &find(**holder);
}

Throws<JavaValue> BootMethod::call(Thread& thread, std::initializer_list<JavaValue> arguments) {
  const auto loaded = load(thread);
  if (!loaded) return loaded.thrown();
  Method& method = **loaded;
  if (method.is_static()) {
    if (!initialize_class(thread, *method.holder)) return thread.thrown();
    return call_java(thread, method, arguments);
  }
  const Class& receiver = heap::type_of(arguments.begin()->as_handle());
  return call_java(thread, *select_method(receiver, method, dispatch_of(method)), arguments);
}

Throws<Handle> BootMethod::construct(Thread& thread, std::initializer_list<JavaValue> arguments) {
  const auto object = holder_->allocate(thread);
  if (!object) return object;
  std::vector<JavaValue> all{*object};
  all.insert(all.end(), arguments);
  if (!call_java(thread, find(heap::type_of(*object)), all)) return thread.thrown();
  return object;
}

std::string find_missing_members(Thread& thread) {
  const auto load = [&](BootClass& holder) {
    const Class* type = holder.load(thread).value_or_default();
    thread.pending_exception = {};
    return type;
  };
  std::string missing;
  for (const BootField* field = first_field; field != nullptr; field = field->next_) {
    const Class* holder = load(*field->holder_);
    if (holder == nullptr || find_field_named(*holder, field->name_) == nullptr) {
      missing += format("{}.{}\n", field->holder_->name(), field->name_);
    }
  }
  for (const BootMethod* method = first_method; method != nullptr; method = method->next_) {
    const Class* holder = load(*method->holder_);
    if (holder == nullptr ||
        find_declared_method(*holder, method->name_, method->descriptor_) == nullptr) {
      missing += format("{}.{}{}\n", method->holder_->name(), method->name_, method->descriptor_);
    }
  }
  return missing;
}

}  // namespace bromo::linker
