// A reflection object's `slot` is the member's index in its class.
#include "runtime/objects/reflection.h"

#include <cstring>
#include <vector>

#include "classfile/descriptor.h"
#include "heap/access.h"
#include "heap/allocation.h"
#include "linker/classes/members.h"
#include "linker/loading/loading.h"
#include "linker/redefinition.h"
#include "linker/resolution/linking.h"
#include "linker/resolution/resolution.h"
#include "linker/tables/library_members.h"
#include "linker/tables/strings.h"
#include "linker/tables/well_known.h"
#include "runtime/objects/object_builder.h"

namespace bromo::runtime {
namespace {

using classfile::Attributes;
using linker::BootClass;
using linker::BootField;

constexpr std::string_view kAnnotations = "RuntimeVisibleAnnotations";

// The library declares these fields in each of its four classes.
struct MemberClass {
  explicit MemberClass(const char* class_name) : self{class_name} {}

  BootClass self;
  BootField holder{self, "clazz"};
  BootField signature{self, "signature"};
  BootField annotations{self, "annotations"};
};

struct ExecutableClass : MemberClass {
  using MemberClass::MemberClass;

  BootField slot{self, "slot"};
  BootField modifiers{self, "modifiers"};
  BootField parameter_types{self, "parameterTypes"};
  BootField exception_types{self, "exceptionTypes"};
  BootField parameter_annotations{self, "parameterAnnotations"};
};

struct VariableClass : MemberClass {
  using MemberClass::MemberClass;

  BootField name{self, "name"};
  BootField type{self, "type"};
};

VariableClass field_class{"java/lang/reflect/Field"};
BootField field_slot_field{field_class.self, "slot"};
BootField field_modifiers_field{field_class.self, "modifiers"};
BootField trusted_final_field{field_class.self, "trustedFinal"};

ExecutableClass constructor_class{"java/lang/reflect/Constructor"};
ExecutableClass method_class{"java/lang/reflect/Method"};
BootField method_name_field{method_class.self, "name"};
BootField return_type_field{method_class.self, "returnType"};
BootField annotation_default_field{method_class.self, "annotationDefault"};

VariableClass component_class{"java/lang/reflect/RecordComponent"};
BootField accessor_field{component_class.self, "accessor"};
BootField type_annotations_field{component_class.self, "typeAnnotations"};

BootField class_name_field{library::class_class, "name"};

void add_declaration(Thread& thread, ObjectBuilder& builder, MemberClass& layout,
                     const ClassVersion& version, Attributes attributes) {
  builder.set(layout.holder, *version.holder)
      .make(layout.signature, [&] { return generic_signature(thread, version, attributes); })
      .make(layout.annotations,
            [&] { return attribute_bytes(thread, version, attributes, kAnnotations); });
}

Throws<Handle> load_exception_types(Thread& thread, const Method& method) {
  std::vector<Link<Class>> types;
  ClassVersion& version = linker::hold_version(thread, *method.holder);
  for (const auto index : method.attributes().exceptions(version.pool())) {
    const auto type = linker::resolve_class(thread, version, index);
    if (!type) return type.thrown();
    types.emplace_back(*type);
  }
  return new_class_array(thread, types);
}

}  // namespace

Throws<Handle> reflect_field(Thread& thread, const Field& field) {
  const Class& holder = *field.holder;
  const ClassVersion& version = linker::hold_version(thread, holder);
  const Attributes attributes = Attributes::at(field.attribute_list);
  ObjectBuilder builder{thread, field_class.self};
  add_declaration(thread, builder, field_class, version, attributes);
  // The library compares names by identity.
  return builder
      .make(field_class.name, [&] { return linker::intern_string(thread, field.name->text()); })
      .make(field_class.type,
            [&] { return linker::load_type(thread, *holder.loader, field.descriptor->text()); })
      .set<int32_t>(field_slot_field, static_cast<int32_t>(&field - holder.fields.data()))
      .set<int32_t>(field_modifiers_field, field.access & AccessFlags::kOfField)
      .set<bool>(trusted_final_field, linker::is_trusted_final(field))
      .finish();
}

Throws<Handle> reflect_method(Thread& thread, const Method& method) {
  const Class& holder = *method.holder;
  const std::string_view descriptor = method.descriptor->text();
  const ClassVersion& version = linker::hold_version(thread, holder);
  const Attributes attributes = method.attributes();
  const Method& newest = method.replacement == nullptr ? method : *method.replacement;
  const auto attribute = [&](std::string_view name) {
    return attribute_bytes(thread, version, attributes, name);
  };
  ExecutableClass& layout = method.is_constructor() ? constructor_class : method_class;
  ObjectBuilder builder{thread, layout.self};
  add_declaration(thread, builder, layout, version, attributes);
  builder.set<int32_t>(layout.slot, static_cast<int32_t>(linker::position_of(method)))
      .set<int32_t>(layout.modifiers, newest.access & AccessFlags::kOfMethod)
      .make(layout.parameter_types,
            [&] { return linker::load_parameter_types(thread, *holder.loader, descriptor); })
      .make(layout.exception_types, [&] { return load_exception_types(thread, method); })
      .make(layout.parameter_annotations,
            [&] { return attribute("RuntimeVisibleParameterAnnotations"); });
  if (method.is_constructor()) return builder.finish();
  const std::string_view result = classfile::result_descriptor(descriptor);
  return builder
      .make(method_name_field, [&] { return linker::intern_string(thread, method.name->text()); })
      .make(return_type_field, [&] { return linker::load_type(thread, *holder.loader, result); })
      .make(annotation_default_field, [&] { return attribute("AnnotationDefault"); })
      .finish();
}

Throws<Handle> reflect_record_component(Thread& thread, const ClassVersion& version,
                                        const classfile::RecordComponent& component) {
  const Class& record = *version.holder;
  const std::string_view name = version.pool().utf8(component.name);
  const std::string_view descriptor = version.pool().utf8(component.descriptor);
  ObjectBuilder builder{thread, component_class.self};
  add_declaration(thread, builder, component_class, version, component.attributes);
  if (const Method* accessor =
          linker::find_declared_method(record, name, format("(){}", descriptor))) {
    builder.make(accessor_field, [&] { return reflect_method(thread, *accessor); });
  }
  return builder.make(component_class.name, [&] { return linker::intern_string(thread, name); })
      .make(component_class.type,
            [&] { return linker::load_type(thread, *record.loader, descriptor); })
      .make(type_annotations_field,
            [&] {
              return attribute_bytes(thread, version, component.attributes,
                                     "RuntimeVisibleTypeAnnotations");
            })
      .finish();
}

Field& reflected_field(Ref field) {
  const Class& holder = class_from_mirror(field_class.holder.get(field));
  return holder.fields[field_slot_field.at<int32_t>(field)];
}

Method& reflected_method(Ref executable) {
  ExecutableClass& layout =
      method_class.self.is_instance(executable) ? method_class : constructor_class;
  const Class& holder = class_from_mirror(layout.holder.get(executable));
  return linker::method_at(holder, layout.slot.at<int32_t>(executable));
}

Throws<Handle> instantiate(Thread& thread, Class& type) {
  if (type.is_primitive()) return thread.raise(Error::kInstantiationException);
  if (type.is_array() || type.is_abstract() || type.is_interface()) {
    return thread.raise_with_message(Error::kInstantiationException, type.external_name());
  }
  if (type.kind == ClassKind::kMirror) {
    return thread.raise_with_message(Error::kIllegalAccessException, type.external_name());
  }
  if (!linker::initialize_class(thread, type)) return thread.thrown();
  return heap::allocate_instance(thread, type);
}

Throws<Handle> class_name_string(Thread& thread, const Class& type) {
  if (const Ref cached = class_name_field.get(type.mirror); !cached.is_null()) {
    return thread.handle(cached);
  }
  const auto name = linker::intern_string(thread, type.external_name());
  if (name) class_name_field.set(type.mirror, name->peek());
  return name;
}

Throws<Handle> generic_signature(Thread& thread, const ClassVersion& version,
                                 Attributes attributes) {
  const auto signature = attributes.signature(version.pool());
  return signature ? linker::intern_string(thread, *signature) : Throws<Handle>{Handle{}};
}

Throws<Handle> attribute_bytes(Thread& thread, const ClassVersion& version, Attributes attributes,
                               std::string_view name) {
  const auto body = attributes.find(version.pool(), name);
  if (!body) return Handle{};
  const auto bytes = heap::allocate_array(thread, linker::primitive_array_class(ValueKind::kByte),
                                          static_cast<int32_t>(body->size()));
  if (bytes) std::memcpy(heap::elements<uint8_t>(*bytes).data(), body->data(), body->size());
  return bytes;
}

}  // namespace bromo::runtime
