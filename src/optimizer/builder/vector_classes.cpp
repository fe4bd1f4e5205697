#include "optimizer/builder/vector_classes.h"

#include "layout/metadata/loader.h"
#include "layout/metadata/method.h"
#include "linker/classes/members.h"

namespace bromo::optimizer {
namespace {

bool is_of_vector_api(const Class& type) {
  return type.is_privileged && type.name->text().starts_with("jdk/incubator/vector/");
}

Class* superclass_named(const Class& type, std::string_view name) {
  if (!is_of_vector_api(type)) return nullptr;
  Class* super = type.super;
  while (super != nullptr && super->name->text() != name) super = super->super;
  return super;
}

}  // namespace

const Field* payload_field(const Class& type) {
  Class* holder = superclass_named(type, "jdk/internal/vm/vector/VectorSupport$VectorPayload");
  return holder == nullptr ? nullptr
                           : linker::find_declared_field(*holder, "payload", "Ljava/lang/Object;");
}

bool is_mask_class(const Class& type) {
  return superclass_named(type, "jdk/internal/vm/vector/VectorSupport$VectorMask") != nullptr;
}

Class* exact_vector_class(const Facts& facts) {
  return facts.is_exact && facts.non_null && payload_field(*facts.klass) != nullptr
             ? facts.klass.get()
             : nullptr;
}

Class* likely_vector_receiver(Emitter& ir, const Method& method, std::span<Node* const> arguments) {
  if (!is_of_vector_api(*method.holder)) return nullptr;
  for (Node* argument : arguments.subspan(1)) {
    Class* type = exact_vector_class(ir.facts_of(argument));
    if (type != nullptr && type->is_subtype_of(*method.holder)) return type;
  }
  return nullptr;
}

}  // namespace bromo::optimizer
