#include "optimizer/analysis/assumptions.h"

#include "classfile/descriptor.h"
#include "linker/loading/loading.h"
#include "linker/tables/well_known.h"

namespace bromo::optimizer {

Node* Assumptions::embed(Class& type) {
  Node* constant = graph_.class_constant(type);
  if (!std::exchange(is_embedded_[constant], true)) {
    graph_.classes.push_back(&type);
    view_.keep_loaded(type);
  }
  return constant;
}

void Assumptions::embed(Method& method) {
  embed(*method.holder);
  embed(method.keeper());
}

bool Assumptions::embed_if_alive(Class& type) {
  if (!view_.use_profiled_class(type)) return false;
  embed(type);
  return true;
}

Class* Assumptions::exact_class(const Facts& facts) {
  Class* type = facts.klass;
  if (type == nullptr || facts.is_exact) return type;
  if (type->is_array()) return nullptr;
  Class* concrete = view_.sole_concrete_subtype(*type);
  if (concrete == nullptr) return nullptr;
  embed(*concrete);
  embed(*type);
  return concrete;
}

bool Assumptions::is_never_overridden(Method& method) {
  if (method.is_final()) return true;
  if (method.is_abstract() || !view_.is_never_overridden(method)) return false;
  embed(*method.holder);
  return true;
}

bool Assumptions::is_only_initialized(const Field& field) {
  if (tier_ == Tier::kStandard || !view_.is_only_initialized(field)) return false;
  embed(*field.holder);
  return true;
}

Facts Assumptions::declared_facts(Class& user, std::string_view descriptor) {
  const ValueKind kind = classfile::kind_of(descriptor);
  if (kind == ValueKind::kBoolean) return Facts::range(0, 1);
  if (kind != ValueKind::kReference) return Facts::of(kind);
  if (descriptor == "Ljava/lang/Object;") return {};
  if (descriptor.size() == 2) {
    return Facts::instance_of(&linker::primitive_array_class(kind_of_descriptor(descriptor[1])));
  }
  // Only the boot loader may define a class in `java/`, so it knows the class even if the user's
  // loader does not yet.
  const std::string_view name = classfile::class_name_of(descriptor);
  Class& asker = name.starts_with("java/") ? *linker::well_known.object : user;
  Class* type = view_.find_class(asker, name);
  // The verifier lets any object pass as an interface.
  if (type != nullptr && !linker::element_class(*type).is_interface())
    return Facts::instance_of(type);
  return descriptor[0] == '[' ? Facts::instance_of(linker::well_known.object_array) : Facts{};
}

}  // namespace bromo::optimizer
