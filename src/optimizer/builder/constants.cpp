#include "optimizer/builder/constants.h"

#include "code/dependencies.h"
#include "heap/access.h"
#include "heap/identity_hash.h"
#include "linker/member_names.h"
#include "threads/java_call.h"

namespace bromo::optimizer {
namespace {

bool is_call_site_target(const Field& field) {
  return field.offset == kCallSiteTargetOffset &&
         field.holder->name->text() == "java/lang/invoke/CallSite";
}

// System.setOut and its siblings write final fields (JLS 17.5.4).
bool is_standard_stream(const Field& field) {
  return field.holder->name->text() == "java/lang/System" &&
         field.descriptor->text().ends_with("Stream;");
}

bool never_changes(const Field& field) {
  if (!field.is_final()) return false;
  if (!field.is_static()) return field.holder->trusts_final_fields;
  return field.holder->is_initialized() && !is_standard_stream(field);
}

}  // namespace

Node* Constants::node_of(Ref object) {
  if (object.is_null()) return graph_.null();
  for (Node* node : nodes_) {
    if (object_of(node) == object) return node;
  }
  Class& type = class_of(object);
  Node* node = graph_.add_object(thread_.handle(object), type);
  node->object.mirrored = type.kind == ClassKind::kMirror ? &class_from_mirror(object) : nullptr;
  return nodes_.emplace_back(node);
}

Node* Constants::mirror_of(Class& type) { return node_of(heap::mirror_of(type)); }

Node* Constants::read(Ref object, size_t offset, ValueKind kind) {
  if (kind == ValueKind::kReference) return node_of(heap::load_reference(object, offset));
  const JavaValue value = JavaValue::from_bits(kind, heap::load_bits(object, offset, kind));
  return graph_.constant(type_of(kind), value.as_long());
}

Node* Constants::read_stable(Ref object, size_t offset, ValueKind kind, size_t dimensions) {
  Node* value = read(object, offset, kind);
  if (value->is_constant(0)) return nullptr;
  if (dimensions != 0) stable_dimensions_[value] = static_cast<uint8_t>(dimensions);
  return value;
}

Node* Constants::read_call_site(Ref site) {
  if (class_of(site).name->text() != "java/lang/invoke/ConstantCallSite") {
    uint32_t& version = code::call_site_version(heap::identity_hash(site));
    assumptions_.depend_on(version, load_acquire(version));
  }
  return read_stable(site, kCallSiteTargetOffset, ValueKind::kReference, 0);
}

// The checks of the object's type matter in code that can never run.
Node* Constants::read_field(Ref object, const Field& field) {
  const bool has_field = field.is_static() ? object == heap::mirror_of(*field.holder)
                                           : heap::is_instance(object, *field.holder);
  if (!has_field) return nullptr;
  if (is_call_site_target(field)) return read_call_site(object);
  if (field.is_stable) {
    const size_t dimensions = field.descriptor->text().find_first_not_of('[');
    if (Node* value = read_stable(object, field.offset, field.kind, dimensions)) return value;
  }
  return never_changes(field) ? read(object, field.offset, field.kind) : nullptr;
}

Node* Constants::read_element(Ref array, const Node& load) {
  const size_t dimensions = stable_dimensions_[load.input(0)];
  const Node* index = load.input(1);
  if (dimensions == 0 || !index->is_constant() || !class_of(array).is_array()) return nullptr;
  const ValueKind kind = class_of(array).element_kind;
  const int64_t offset = (index->bits << load.access.scale) + load.access.offset;
  if (elements_location(kind) != load.access.location || offset < kArrayElementsOffset ||
      offset % size_in_bytes(load.access.kind) != 0 ||
      static_cast<size_t>(offset) + size_in_bytes(load.access.kind) >
          heap::element_offset(kind, heap::array_length(array))) {
    return nullptr;
  }
  return read_stable(array, offset, load.access.kind, dimensions - 1);
}

Node* Constants::read_constant(const Node& load) {
  const Node* base = load.input(0);
  if (base->is(Op::kClass))
    return load.access == kMirrorOfClass ? mirror_of(*base->klass) : nullptr;
  const Ref object = object_of(base);
  if (load.is_array_length()) {
    return class_of(object).is_array() ? graph_.int_constant(heap::array_length(object)) : nullptr;
  }
  const Field* field = field_of(load.access.location);
  return field != nullptr ? read_field(object, *field) : read_element(object, load);
}

}  // namespace bromo::optimizer
