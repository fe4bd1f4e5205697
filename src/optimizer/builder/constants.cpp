#include "optimizer/builder/constants.h"

#include "heap/access.h"
#include "layout/objects/pinned_fields.h"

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

}  // namespace

bool Constants::never_changes(const Field& field) {
  if (!field.is_final()) return false;
  if (!field.is_static()) return field.holder->trusts_final_fields;
  return !is_standard_stream(field) && view_.is_initialized(*field.holder);
}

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

Node* Constants::mirror_of(Class& type) { return node_of(view_.mirror_of(type)); }

Node* Constants::read(Ref object, size_t offset, ValueKind kind, const Field* field,
                      VmView::Zero zero) {
  const std::optional<uint64_t> bits = view_.read(object, offset, kind, field, zero);
  if (!bits) return nullptr;
  return kind == ValueKind::kReference
             ? node_of(Ref::from_bits(static_cast<uint32_t>(*bits)))
             : graph_.constant(type_of(kind), static_cast<int64_t>(*bits));
}

Node* Constants::read_stable(Ref object, size_t offset, ValueKind kind, const Field* field,
                             size_t dimensions) {
  Node* value = read(object, offset, kind, field, VmView::Zero::kMayChange);
  if (value != nullptr && dimensions != 0)
    stable_dimensions_[value] = static_cast<uint8_t>(dimensions);
  return value;
}

Node* Constants::read_call_site(Ref site, const Field& target) {
  if (class_of(site).name->text() != "java/lang/invoke/ConstantCallSite")
    view_.watch_call_site(site);
  return read_stable(site, target.offset, ValueKind::kReference, &target, 0);
}

// In code that can never run, the object may be of a class that lacks the field.
Node* Constants::read_field(Ref object, const Field& field) {
  const bool has_field = field.is_static() ? object == view_.mirror_of(*field.holder)
                                           : heap::is_instance(object, *field.holder);
  if (!has_field) return nullptr;
  if (is_call_site_target(field)) return read_call_site(object, field);
  if (field.is_stable) {
    const size_t dimensions = field.descriptor->text().find_first_not_of('[');
    if (Node* value = read_stable(object, field.offset, field.kind, &field, dimensions))
      return value;
  }
  if (never_changes(field))
    return read(object, field.offset, field.kind, &field, VmView::Zero::kIsFinal);
  if (!assumptions_.is_only_initialized(field)) return nullptr;
  // A constructor may still be running. And a number is not worth the code's place in the cache.
  const bool is_settled = field.is_static() && (field.kind == ValueKind::kReference ||
                                                field.kind == ValueKind::kBoolean);
  return read(object, field.offset, field.kind, &field,
              is_settled ? VmView::Zero::kIsFinal : VmView::Zero::kMayChange);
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
  return read_stable(array, offset, load.access.kind, nullptr, dimensions - 1);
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
