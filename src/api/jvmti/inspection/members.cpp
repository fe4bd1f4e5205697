// What can be asked about fields and methods.

#include "api/jvmti/core/call.h"
#include "heap/access.h"

namespace bromo::jvmti {
namespace {

using classfile::Attributes;
using classfile::LocalVariable;

// Redefinition keeps the original's attributes in step with its class's pool.
Attributes attributes_of(Method& method) { return method.original().attributes(); }
Attributes attributes_of(const Field& field) { return Attributes::at(field.attribute_list); }

template <typename Member>
jvmtiError get_name(Call& /*call*/, Member& member, char** name, char** descriptor,
                    char** generic) {
  give_text(name, member.name->text());
  give_text(descriptor, member.descriptor->text());
  give_text(generic, attributes_of(member).signature(member.holder->pool()));
  return JVMTI_ERROR_NONE;
}

template <typename Member>
jvmtiError get_holder(Call& call, Member& member, jclass& holder) {
  call.give(holder, heap::mirror_of(*member.holder));
  return JVMTI_ERROR_NONE;
}

template <typename Member>
jvmtiError get_modifiers(Call& /*call*/, Member& member, jint& modifiers) {
  modifiers = member.access;
  return JVMTI_ERROR_NONE;
}

template <typename Member>
jvmtiError is_synthetic(Call& /*call*/, Member& member, jboolean& answer) {
  answer = (member.access & AccessFlags::kSynthetic) != 0 ||
           attributes_of(member).find(member.holder->pool(), "Synthetic");
  return JVMTI_ERROR_NONE;
}

// A field id comes with a class, which must have that field.
template <auto kFunction, typename... Results>
jvmtiError of_field(Call& call, Class& type, Field& field, Results... results) {
  return type.is_subtype_of(*field.holder) ? kFunction(call, field, results...)
                                           : JVMTI_ERROR_INVALID_FIELDID;
}

jvmtiError get_max_locals(Call& /*call*/, Method& method, jint& count) {
  if (method.is_native()) return JVMTI_ERROR_NATIVE_METHOD;
  count = method.is_abstract() ? 0 : method.max_locals;
  return JVMTI_ERROR_NONE;
}

jvmtiError get_argument_slots(Call& /*call*/, Method& method, jint& count) {
  if (method.is_native()) return JVMTI_ERROR_NATIVE_METHOD;
  count = method.argument_slots;
  return JVMTI_ERROR_NONE;
}

jvmtiError get_extent(Call& /*call*/, Method& method, jlocation& start, jlocation& end) {
  if (method.is_native()) return JVMTI_ERROR_NATIVE_METHOD;
  start = method.is_abstract() ? -1 : 0;
  end = jlocation{method.bytecode_length} - 1;
  return JVMTI_ERROR_NONE;
}

jvmtiError get_bytecodes(Call& /*call*/, Method& method, jint& count, unsigned char*& bytes) {
  if (method.is_native()) return JVMTI_ERROR_NATIVE_METHOD;
  give_array({method.bytecode.get(), method.bytecode_length}, count, bytes);
  return JVMTI_ERROR_NONE;
}

template <typename Row>
std::vector<Row> rows_of(const Method& method, std::string_view table) {
  std::vector<Row> rows;
  if (method.bytecode != nullptr)
    method.code().for_each_row<Row>(method.pool(), table,
                                    [&](const Row& row) { rows.push_back(row); });
  return rows;
}

jvmtiError get_lines(Call& /*call*/, Method& method, jint& count, jvmtiLineNumberEntry*& table) {
  if (method.is_native()) return JVMTI_ERROR_NATIVE_METHOD;
  std::vector<jvmtiLineNumberEntry> entries;
  for (const auto [start, line] : rows_of<classfile::LineNumber>(method, "LineNumberTable"))
    entries.push_back({start, line});
  if (entries.empty()) return JVMTI_ERROR_ABSENT_INFORMATION;
  give_array(entries, count, table);
  return JVMTI_ERROR_NONE;
}

// In a class that has any LocalVariableTable, a method without one has no variables.
bool has_variable_tables(const Class& type) {
  bool has_any = false;
  for_each_declared_method(type, [&](Method& each) {
    has_any = has_any || !rows_of<LocalVariable>(each.current(), "LocalVariableTable").empty();
  });
  return has_any;
}

jvmtiError get_variables(Call& /*call*/, Method& method, jint& count,
                         jvmtiLocalVariableEntry*& table) {
  if (method.is_native()) return JVMTI_ERROR_NATIVE_METHOD;
  const auto rows = rows_of<LocalVariable>(method, "LocalVariableTable");
  if (rows.empty() && !has_variable_tables(*method.holder)) return JVMTI_ERROR_ABSENT_INFORMATION;
  const auto generic_rows = rows_of<LocalVariable>(method, "LocalVariableTypeTable");
  const auto text = [&](classfile::PoolIndex index) {
    return copy_text(method.pool().utf8(index));
  };
  std::vector<jvmtiLocalVariableEntry> entries;
  for (const LocalVariable& row : rows) {
    const auto generic = std::ranges::find_if(generic_rows, [&](const LocalVariable& each) {
      return each.start == row.start && each.local == row.local;
    });
    entries.push_back(
        {row.start, static_cast<jint>(row.end - row.start), text(row.name), text(row.descriptor),
         generic == generic_rows.end() ? nullptr : text(generic->descriptor), row.local});
  }
  give_array(entries, count, table);
  return JVMTI_ERROR_NONE;
}

jvmtiError is_native(Call& /*call*/, Method& method, jboolean& answer) {
  answer = method.is_native();
  return JVMTI_ERROR_NONE;
}

jvmtiError is_obsolete(Call& /*call*/, Method& method, jboolean& answer) {
  answer = method.is_obsolete;
  return JVMTI_ERROR_NONE;
}

}  // namespace

void add_member_functions(FunctionTable& table) {
  using enum During;
  offer<of_field<get_name<Field>, char**, char**, char**>, kStartOrLive>(table.GetFieldName);
  offer<of_field<get_holder<Field>, jclass&>, kStartOrLive>(table.GetFieldDeclaringClass);
  offer<of_field<get_modifiers<Field>, jint&>, kStartOrLive>(table.GetFieldModifiers);
  offer<of_field<is_synthetic<Field>, jboolean&>, kStartOrLive, Can::kGetSynthetic>(
      table.IsFieldSynthetic);

  offer<get_name<Method>, kStartOrLive>(table.GetMethodName);
  offer<get_holder<Method>, kStartOrLive>(table.GetMethodDeclaringClass);
  offer<get_modifiers<Method>, kStartOrLive>(table.GetMethodModifiers);
  offer<is_synthetic<Method>, kStartOrLive, Can::kGetSynthetic>(table.IsMethodSynthetic);
  offer<get_max_locals, kStartOrLive>(table.GetMaxLocals);
  offer<get_argument_slots, kStartOrLive>(table.GetArgumentsSize);
  offer<get_extent, kStartOrLive>(table.GetMethodLocation);
  offer<get_bytecodes, kStartOrLive, Can::kGetBytecodes>(table.GetBytecodes);
  offer<get_lines, kStartOrLive, Can::kGetLineNumbers>(table.GetLineNumberTable);
  offer<get_variables, kLive, Can::kAccessLocals>(table.GetLocalVariableTable);
  offer<is_native, kStartOrLive>(table.IsMethodNative);
  offer<is_obsolete, kStartOrLive>(table.IsMethodObsolete);
}

}  // namespace bromo::jvmti
