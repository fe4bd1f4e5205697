#include "heapwalk/objects/values.h"

namespace bromo::heapwalk {

bool extends(const Class& type, std::string_view name) {
  for (const Class* each = &type; each != nullptr; each = each->super) {
    if (each->name->text() == name) return each->loader->is_boot();
  }
  return false;
}

void for_each_instance_field(const Class& type, FunctionRef<void(const Field&)> visit) {
  if (type.is_array()) return;
  if (type.super != nullptr) for_each_instance_field(*type.super, visit);
  for (const Field& field : type.fields) {
    if (!field.is_static()) visit(field);
  }
}

std::string type_name(const Class& type) {
  return type.component == nullptr ? type.external_name() : type_name(*type.component) + "[]";
}

}  // namespace bromo::heapwalk
