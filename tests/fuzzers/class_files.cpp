// The format checks, and then every view that the VM takes of a file that has passed them.
#include <algorithm>

#include "classfile/class_file_writer.h"
#include "classfile/descriptor.h"
#include "classfile/format/parser.h"
#include "classfile/modified_utf8.h"
#include "fuzzers/fuzzer.h"

namespace bromo::fuzzers {
namespace {

using namespace classfile;

void read_descriptor(std::string_view descriptor) {
  if (descriptor[0] != '(') return touch(external_type(descriptor));
  touch(external_method("Holder", "name", descriptor));
  BROMO_CHECK(parameter_count(descriptor) <= parameter_slots(descriptor));
}

void read_entry(const ConstantPool& pool, PoolIndex index) {
  switch (pool.tag(index)) {
    case Tag::kUtf8: return touch(to_modified_utf8(to_utf16(pool.utf8(index))));
    case Tag::kClass: return touch(dotted_name(pool.class_name(index)));
    case Tag::kString: return touch(pool.string(index));
    case Tag::kMethodType: return read_descriptor(pool.method_type(index));
    case Tag::kFieldRef:
    case Tag::kMethodRef:
    case Tag::kInterfaceMethodRef: return read_descriptor(pool.member_ref(index).descriptor);
    case Tag::kMethodHandle: return touch(pool.member_ref(pool.method_handle(index).member).name);
    case Tag::kDynamic:
    case Tag::kInvokeDynamic: return read_descriptor(pool.dynamic(index).descriptor);
    default: return;
  }
}

void read_classes(const ConstantPool& pool, Table<PoolIndex> indices) {
  for (const PoolIndex index : indices) touch(pool.class_name(index));
}

void read_common_attributes(const ConstantPool& pool, Attributes attributes) {
  for (const Attribute attribute : attributes.all()) {
    touch(pool.utf8(attribute.name));
    touch(text_of(attribute.body));
  }
  touch(attributes.signature(pool).value_or(""));
  attributes.for_each_annotation(pool, [](Annotation each) {
    touch(each.type);
    touch(each.text);
  });
}

void read_class_attributes(const ConstantPool& pool, Attributes attributes) {
  read_common_attributes(pool, attributes);
  touch(attributes.source_file(pool).value_or(""));
  for (const InnerClass inner : attributes.inner_classes(pool)) {
    touch(pool.class_name(inner.inner_class));
    if (inner.outer_class != 0) touch(pool.class_name(inner.outer_class));
    if (inner.simple_name != 0) touch(pool.utf8(inner.simple_name));
  }
  if (const auto method = attributes.enclosing_method(pool)) {
    touch(pool.class_name(method->enclosing_class));
    if (method->name_and_type != 0) touch(pool.name_and_type(method->name_and_type).name);
  }
  if (const PoolIndex host = attributes.nest_host(pool); host != 0) touch(pool.class_name(host));
  read_classes(pool, attributes.nest_members(pool));
  read_classes(pool, attributes.permitted_subclasses(pool).value_or(Table<PoolIndex>{}));
  for (const RecordComponent component :
       attributes.record_components(pool).value_or(Table<RecordComponent>{})) {
    touch(pool.utf8(component.name));
    read_descriptor(pool.utf8(component.descriptor));
    read_common_attributes(pool, component.attributes);
  }
  for (const BootstrapMethod method : attributes.bootstrap_methods(pool)) {
    BROMO_CHECK(pool.tag(method.method_handle) == Tag::kMethodHandle);
    for (const PoolIndex argument : method.arguments) read_entry(pool, argument);
  }
}

void read_method(const ClassFile& file, const MethodInfo& method) {
  const ConstantPool pool = file.pool();
  const Attributes attributes = Attributes::at(&file.bytes[method.attributes_offset]);
  touch(pool.utf8(method.name));
  read_descriptor(pool.utf8(method.descriptor));
  read_common_attributes(pool, attributes);
  read_classes(pool, attributes.exceptions(pool));
  for (const MethodParameter parameter :
       attributes.method_parameters(pool).value_or(Table<MethodParameter>{})) {
    if (pool.tag(parameter.name) == Tag::kUtf8) touch(pool.utf8(parameter.name));
  }
  if (method.code_offset == 0) return;
  const MethodCode code = file.body(method).code;
  touch(text_of(code.bytecode));
  for (const ExceptionHandler handler : code.handlers) {
    BROMO_CHECK(handler.end <= code.bytecode.size() && handler.handler < code.bytecode.size());
  }
  BROMO_CHECK(code.line_number(pool, static_cast<Bci>(code.bytecode.size() / 2)) >= -1);
  touch(code.local_name(pool, 0, Bci{0}).value_or(""));
}

}  // namespace

void try_input(Input input) {
  ClassFile file;
  if (const auto failure = parse(input, {.expected_name = "Seeds", .enable_preview = true}, file)) {
    return BROMO_CHECK(!failure->message.empty());
  }
  ClassFile trusted;
  BROMO_CHECK(!parse(input, {.trusted = true, .enable_preview = true}, trusted));
  BROMO_CHECK(trusted.pool_words == file.pool_words && trusted.pool_tags == file.pool_tags &&
              trusted.attributes_offset == file.attributes_offset);

  const ConstantPool pool = file.pool();
  BROMO_CHECK(std::ranges::equal(
      write_class_file(file.minor_version, pool, input.subspan(file.body_offset)), input));
  for (PoolIndex index{1}; index < pool.size(); ++index) read_entry(pool, index);
  touch(file.name());
  read_classes(pool, file.interfaces());
  read_class_attributes(pool, file.attributes());
  for (const FieldInfo& field : file.fields) {
    read_descriptor(pool.utf8(field.descriptor));
    read_entry(pool, field.constant_value);
    read_common_attributes(pool, Attributes::at(&file.bytes[field.attributes_offset]));
  }
  for (const MethodInfo& method : file.methods) read_method(file, method);
}

}  // namespace bromo::fuzzers
