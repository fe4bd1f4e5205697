#include "optimizer/builder/assumptions.h"

#include "classfile/descriptor.h"
#include "heap/access.h"
#include "linker/loading.h"
#include "linker/well_known.h"

namespace bromo::optimizer {

Node* Assumptions::embed(Class& type) {
  Node* constant = graph_.class_constant(type);
  if (!std::exchange(is_embedded_[constant], true)) {
    graph_.classes.push_back(&type);
    heap::mirror_of(thread_, type);
  }
  return constant;
}

bool Assumptions::embed_if_alive(Class& type) {
  if (heap::mirror_if_alive(type).is_null()) return false;
  embed(type);
  return true;
}

void Assumptions::depend_on(uint32_t& word, uint32_t value) {
  const bool is_known = std::ranges::any_of(graph_.dependencies, [&](const Dependency& each) {
    return each.word == &word && each.expected == value;
  });
  if (!is_known) graph_.dependencies.push_back({&word, value});
}

Class* Assumptions::exact_class(const Facts& facts) {
  Class* type = facts.klass;
  if (type == nullptr || facts.is_exact) return type;
  if (type->is_array()) return nullptr;
  const uint32_t only = load_acquire(type->concrete_subtype);
  if (only == 0 || only == Class::kMany) return nullptr;
  Class* concrete = Link<Class>::from_bits(only);
  if (!embed_if_alive(*concrete)) return nullptr;
  embed(*type);
  depend_on(type->concrete_subtype, only);
  return concrete;
}

bool Assumptions::is_never_overridden(Method& method) {
  if (method.is_final()) return true;
  if (method.is_abstract() || load_acquire(method.is_overridden) != 0) return false;
  embed(*method.holder);
  depend_on(method.is_overridden, 0);
  return true;
}

Facts declared_facts(const Class& user, std::string_view descriptor) {
  const ValueKind kind = classfile::kind_of(descriptor);
  if (kind == ValueKind::kBoolean) return Facts::range(0, 1);
  if (kind != ValueKind::kReference) return Facts::of(kind);
  if (descriptor == "Ljava/lang/Object;") return {};
  if (descriptor.size() == 2) {
    return Facts::instance_of(&linker::primitive_array_class(kind_of_descriptor(descriptor[1])));
  }
  // Only the boot loader may define these, so it knows them even if the user's loader does not yet.
  const std::string_view name = classfile::class_name_of(descriptor);
  const Class& asker = name.starts_with("java/") ? *linker::well_known.object : user;
  Class* type = linker::find_loaded_class(*asker.loader, name);
  // The verifier lets any object pass as an interface.
  if (type != nullptr && !linker::element_class(*type).is_interface())
    return Facts::instance_of(type);
  return descriptor[0] == '[' ? Facts::instance_of(linker::well_known.object_array) : Facts{};
}

}  // namespace bromo::optimizer
