// Checks the contents of attributes (JVMS 4.7), so that the views in attributes.h can trust them.
// Annotations and stack maps are left to their readers, as the specification asks.
#include <algorithm>
#include <tuple>
#include <vector>
#include "classfile/bytecode_stream.h"
#include "classfile/descriptor.h"
#include "classfile/format/format_checker.h"
#include "classfile/version.h"

namespace bromo::classfile {
namespace {

// What an attribute belongs to, if that is a field or a method.
struct Owner {
  const FieldInfo* field = nullptr;
  const MethodInfo* method = nullptr;
};

// One attribute under examination. A check reads `body` to its end; `check_list` sees to it that
// no bytes were missing or left over.
struct Subject {
  FormatChecker& checker;
  Owner owner;
  const char* name;
  ByteReader body;

  bool read_index(Tag tag, FormatString<PoolIndex> message) {
    const PoolIndex index = body.index();
    return body.is_truncated() || checker.check_tag(index, tag, message);
  }

  // Returns an empty table if the body is too short for it.
  template <typename Row>
  Table<Row> read_fixed_size_table() {
    const uint32_t count = body.u2();
    const uint8_t* rows = body.position();
    if (!body.skip(size_t{count} * RowFormat<Row>::size_at(rows))) return {};
    return {rows, count};
  }

  MethodCode code() const { return checker.file().body(*owner.method).code; }
};

constexpr const char* kWrongLength = "Wrong {} attribute length";
constexpr const char* kWrongLengthOf = "Wrong {} attribute length {}";
constexpr const char* kAttributeHasWrongLength = "{} attribute has wrong length";
constexpr const char* kTableHasWrongLength = "{} has wrong length";
constexpr const char* kIsNotEmpty = "Invalid {} attribute length {}";

struct Rule {
  std::string_view name;
  uint16_t first_version;
  bool (*check)(Subject&);                    // Null leaves the contents unchecked.
  const char* wrong_length = kWrongLengthOf;  // A pattern that takes the name and the length.
  bool may_repeat = false;
  std::optional<size_t> fixed_length = {};
};

// How an error message about a repeated attribute names the owner, if several sorts could have it.
const char* owner_phrase(Owner owner, std::string_view name) {
  if (name != "Signature" && name.find("Annotation") == std::string_view::npos) return "";
  if (owner.field != nullptr) return " for field";
  return owner.method != nullptr ? " for method" : "";
}

bool fail_length(FormatChecker& checker, const Rule& rule, size_t length) {
  return checker.fail(fmt::runtime(rule.wrong_length), rule.name, length);
}

bool check_fixed_length(FormatChecker& checker, const Rule& rule, size_t length) {
  return rule.fixed_length.value_or(length) == length || fail_length(checker, rule, length);
}

bool check_list(FormatChecker& checker, Attributes list, std::span<const Rule> rules, Owner owner) {
  uint32_t seen = 0;
  for (const Attribute attribute : list.all()) {
    const std::string_view name = checker.pool().utf8(attribute.name);
    size_t index = 0;
    while (index < rules.size() && rules[index].name != name) ++index;
    if (index == rules.size() || !checker.is_at_least(rules[index].first_version)) continue;

    const Rule& rule = rules[index];
    if ((seen >> index & 1) != 0 && !rule.may_repeat) {
      return checker.fail("Multiple {} attributes{}", name, owner_phrase(owner, name));
    }
    seen |= 1U << index;
    if (rule.check == nullptr) continue;
    Subject subject{checker, owner, rule.name.data(), ByteReader{attribute.body}};
    const size_t length = attribute.body.size();
    if (!check_fixed_length(checker, rule, length) || !rule.check(subject)) return false;
    if (!subject.body.is_exactly_consumed()) return fail_length(checker, rule, length);
  }
  return true;
}

bool check_empty(Subject& /*subject*/) { return true; }

bool check_source_file(Subject& subject) {
  return subject.read_index(Tag::kUtf8, "Invalid SourceFile attribute at constant pool index {}");
}

bool check_signature(Subject& subject) {
  return subject.read_index(Tag::kUtf8, "Invalid constant pool index {} in Signature attribute");
}

bool check_nest_host(Subject& subject) {
  return subject.read_index(Tag::kClass, "Nest-host class_info_index {} has bad constant type");
}

bool check_classes(Subject& subject, FormatString<PoolIndex> message) {
  for (const PoolIndex index : subject.read_fixed_size_table<PoolIndex>()) {
    if (!subject.checker.check_tag(index, Tag::kClass, message)) return false;
  }
  return true;
}

bool check_nest_members(Subject& subject) {
  return check_classes(subject, "Nest member class_info_index {} has bad constant type");
}

bool check_exceptions(Subject& subject) {
  return check_classes(subject, "Exception name has bad type at constant pool {}");
}

Tag constant_tag_for(std::string_view descriptor) {
  switch (kind_of(descriptor)) {
    case ValueKind::kLong: return Tag::kLong;
    case ValueKind::kFloat: return Tag::kFloat;
    case ValueKind::kDouble: return Tag::kDouble;
    case ValueKind::kReference: return Tag::kString;
    default: return Tag::kInteger;
  }
}

bool check_constant_value(Subject& subject) {
  const ConstantPool pool = subject.checker.pool();
  const std::string_view descriptor = pool.utf8(subject.owner.field->descriptor);
  const Tag tag = constant_tag_for(descriptor);
  const bool is_consistent = pool.tag(subject.body.index()) == tag &&
                             (tag != Tag::kString || descriptor == "Ljava/lang/String;");
  return is_consistent || subject.checker.fail("Inconsistent constant value type");
}

bool check_line_numbers(Subject& subject) {
  const size_t code_length = subject.code().bytecode.size();
  for (const LineNumber row : subject.read_fixed_size_table<LineNumber>()) {
    if (row.start >= code_length) return subject.checker.fail("Invalid pc in LineNumberTable");
  }
  return true;
}

// The rows of a LocalVariableTypeTable hold generic signatures in place of descriptors.
template <bool kHasDescriptors>
bool check_local_variables(Subject& subject) {
  FormatChecker& checker = subject.checker;
  const ConstantPool pool = checker.pool();
  const MethodCode code = subject.code();
  for (const LocalVariable row : subject.read_fixed_size_table<LocalVariable>()) {
    if (row.start >= code.bytecode.size()) {
      return checker.fail("Invalid start_pc {} in {}", row.start, subject.name);
    }
    if (row.end > code.bytecode.size()) {
      return checker.fail("Invalid length {} in {}", row.end - row.start, subject.name);
    }
    for (const auto& [role, index] : {std::pair{"Name", row.name}, {"Signature", row.descriptor}}) {
      if (pool.tag(index) == Tag::kUtf8) continue;
      return checker.fail("{} index {} in {} has bad constant type", role, index, subject.name);
    }
    const std::string_view descriptor = kHasDescriptors ? pool.utf8(row.descriptor) : "I";
    if (!checker.check_field_name_and_type({pool.utf8(row.name), descriptor})) return false;
    if (row.local + slot_count(kind_of(descriptor)) > code.max_locals) {
      return checker.fail("Invalid index {} in {}", row.local, subject.name);
    }
  }
  return true;
}

constexpr Rule kCodeRules[] = {
    {"LineNumberTable", kJava1, check_line_numbers, kAttributeHasWrongLength, true},
    {"LocalVariableTable", kJava1, check_local_variables<true>, kTableHasWrongLength, true},
    {"LocalVariableTypeTable", kJava5, check_local_variables<false>, kTableHasWrongLength, true},
    {"StackMapTable", kJava6, nullptr},
};

// Each variable is described once, and its generic signature goes with such a description.
bool check_variables_agree(FormatChecker& checker, const Attributes& attributes) {
  using Variable = std::tuple<PoolIndex, Bci, Bci, uint16_t>;
  const auto name_of = [&](const Variable& variable) {
    return checker.pool().utf8(std::get<0>(variable));
  };
  const auto variables_of = [&](std::string_view table) {
    std::vector<Variable> variables;
    for (const Attribute attribute : attributes.all()) {
      if (checker.pool().utf8(attribute.name) != table) continue;
      for (const LocalVariable row : Table<LocalVariable>::at(attribute.body.data())) {
        variables.emplace_back(row.name, row.start, row.end, row.local);
      }
    }
    std::ranges::sort(variables);
    return variables;
  };
  const auto described = variables_of("LocalVariableTable");
  if (described.empty()) return true;
  const auto check_distinct = [&](const std::vector<Variable>& variables, const char* table) {
    const auto repeated = std::ranges::adjacent_find(variables);
    return repeated == variables.end() ||
           checker.fail("Duplicated {} attribute entry for '{}'", table, name_of(*repeated));
  };
  const auto generic = variables_of("LocalVariableTypeTable");
  if (!check_distinct(described, "LocalVariableTable") ||
      !check_distinct(generic, "LocalVariableTypeTable")) {
    return false;
  }
  return std::ranges::all_of(generic, [&](const Variable& variable) {
    return std::ranges::binary_search(described, variable) ||
           checker.fail_verbatim(
               "LVTT entry for '{}' in class file {} does not match any LVT entry",
               name_of(variable), checker.class_name());
  });
}

bool check_code(Subject& subject) {
  FormatChecker& checker = subject.checker;
  ByteReader& body = subject.body;
  body.u2();
  const uint16_t max_locals = body.u2();
  const uint32_t length = body.u4();
  if (length == 0 || length > UINT16_MAX) {
    return checker.fail("Invalid method Code length {}", length);
  }
  if (max_locals < subject.owner.method->argument_slots) {
    return checker.fail("Arguments can't fit into locals");
  }
  body.skip(length);
  for (const ExceptionHandler row : subject.read_fixed_size_table<ExceptionHandler>()) {
    if (row.start >= row.end || row.end > length) {
      return checker.fail("Illegal exception table range");
    }
    if (row.handler >= length) return checker.fail("Illegal exception table handler");
    if (!checker.check_tag_or_zero(row.catch_type, Tag::kClass,
                                   "Catch type in exception table has bad constant type")) {
      return false;
    }
  }
  return checker.skip_attributes(body) &&
         check_list(checker, subject.code().attributes(), kCodeRules, subject.owner) &&
         (!checker.is_at_least(kJava5) ||
          check_variables_agree(checker, subject.code().attributes()));
}

bool check_method_parameters(Subject& subject) {
  subject.body.skip(size_t{subject.body.u1()} * MethodParameter::size_at(nullptr));
  return true;
}

bool check_inner_class(FormatChecker& checker, InnerClass row) {
  if (!checker.check_tag(row.inner_class, Tag::kClass,
                         "inner_class_info_index {} has bad constant type") ||
      !checker.check_tag_or_zero(row.outer_class, Tag::kClass,
                                 "outer_class_info_index {} has bad constant type") ||
      !checker.check_tag_or_zero(row.simple_name, Tag::kUtf8,
                                 "inner_name_index {} has bad constant type")) {
    return false;
  }
  if (row.inner_class == row.outer_class)
    return checker.fail("Class is both outer and inner class");
  if (row.outer_class != 0 && checker.pool().class_name(row.outer_class).starts_with('[')) {
    return checker.fail("Outer class is an array class in InnerClasses attribute");
  }
  if (row.flags.is_interface() && !checker.is_at_least(kJava6)) {
    row.flags.bits |= AccessFlags::kAbstract;
  }
  return check_not_module(checker, row.flags) && check_class_flags(checker, row.flags);
}

bool check_inner_classes(Subject& subject) {
  for (const InnerClass row : subject.read_fixed_size_table<InnerClass>()) {
    if (!check_inner_class(subject.checker, row)) return false;
  }
  return true;
}

bool check_enclosing_method(Subject& subject) {
  return subject.read_index(Tag::kClass,
                            "Invalid or out-of-bounds class index in EnclosingMethod attribute") &&
         subject.checker.check_tag_or_zero(
             subject.body.index(), Tag::kNameAndType,
             "Invalid or out-of-bounds method index in EnclosingMethod attribute");
}

bool check_bootstrap_methods(Subject& subject) {
  for (uint32_t left = subject.body.u2(); left > 0; --left) {
    if (!subject.read_index(Tag::kMethodHandle,
                            "bootstrap_method_index {} has bad constant type")) {
      return false;
    }
    for (const PoolIndex argument : subject.read_fixed_size_table<PoolIndex>()) {
      if (constant_kind(subject.checker.pool(), argument) == ValueKind::kVoid) {
        return subject.checker.fail("argument_index {} has bad constant type", argument);
      }
    }
  }
  return true;
}

bool check_permitted_subclasses(Subject& subject) {
  if (subject.checker.file().flags.is_final()) {
    return subject.checker.fail_verbatim("PermittedSubclasses attribute in final class file {}",
                                         subject.checker.class_name());
  }
  return check_classes(subject, "Permitted subclass class_info_index {} has bad constant type");
}

// For classes, fields, methods and record components alike.
constexpr Rule kDeclarationRules[] = {
    {"Signature", kJava5, check_signature},
    {"RuntimeVisibleAnnotations", kJava5, nullptr},
    {"RuntimeInvisibleAnnotations", kJava5, nullptr},
    {"RuntimeVisibleTypeAnnotations", kJava5, nullptr},
    {"RuntimeInvisibleTypeAnnotations", kJava5, nullptr},
    {"Synthetic", kJava1, check_empty, kIsNotEmpty, true},
    {"Deprecated", kJava1, check_empty, kIsNotEmpty, true},
};

bool check_record(Subject& subject) {
  FormatChecker& checker = subject.checker;
  const ConstantPool pool = checker.pool();
  for (uint32_t left = subject.body.u2(); left > 0; --left) {
    const uint8_t* start = subject.body.position();
    if (!subject.read_index(Tag::kUtf8,
                            "Invalid constant pool index {} for name in Record attribute") ||
        !subject.read_index(Tag::kUtf8,
                            "Invalid constant pool index {} for descriptor in Record attribute") ||
        !checker.skip_attributes(subject.body)) {
      return false;
    }
    const auto [name, descriptor, attributes] = RecordComponent::read(start);
    if (!checker.check_field_name_and_type({pool.utf8(name), pool.utf8(descriptor)}) ||
        !check_list(checker, attributes, kDeclarationRules, {})) {
      return false;
    }
  }
  return true;
}

constexpr Rule kStaticFieldRules[] = {{"ConstantValue", kJava1, check_constant_value}};

constexpr Rule kMethodRules[] = {
    {"Code", kJava1, check_code},
    {"Exceptions", kJava1, check_exceptions, kAttributeHasWrongLength},
    {"MethodParameters", kJava1, check_method_parameters},
    {"AnnotationDefault", kJava5, nullptr},
    {"RuntimeVisibleParameterAnnotations", kJava5, nullptr},
    {"RuntimeInvisibleParameterAnnotations", kJava5, nullptr},
};

constexpr Rule kClassRules[] = {
    {"SourceFile", kJava1, check_source_file, kWrongLength, false, 2},
    {"SourceDebugExtension", kJava1, nullptr},
    {"InnerClasses", kJava1, check_inner_classes, kWrongLength},
    {"EnclosingMethod", kJava5, check_enclosing_method, kWrongLengthOf, false, 4},
    {"BootstrapMethods", kJava7, check_bootstrap_methods, "Bad length on {}"},
    {"NestHost", kJava11, check_nest_host, kWrongLength, false, 2},
    {"NestMembers", kJava11, check_nest_members, kWrongLength},
    {"Record", kJava16, check_record, kAttributeHasWrongLength},
    {"PermittedSubclasses", kJava17, check_permitted_subclasses, kWrongLength},
};

bool check_declaration(FormatChecker& checker, uint32_t attributes_offset,
                       std::span<const Rule> own_rules, Owner owner) {
  const Attributes list = Attributes::at(&checker.file().bytes[attributes_offset]);
  return check_list(checker, list, own_rules, owner) &&
         check_list(checker, list, kDeclarationRules, owner);
}

bool check_bootstrap_indices(FormatChecker& checker) {
  const ConstantPool pool = checker.pool();
  const uint32_t count = checker.file().attributes().bootstrap_methods(pool).size();
  for (uint32_t i = 1; i < pool.size(); ++i) {
    const auto index = static_cast<PoolIndex>(i);
    const bool is_dynamic =
        pool.tag(index) == Tag::kDynamic || pool.tag(index) == Tag::kInvokeDynamic;
    if (is_dynamic && pool.first_operand(index) >= count) {
      return checker.file().attributes().find(pool, "BootstrapMethods")
                 ? checker.fail("Short length on BootstrapMethods")
                 : checker.fail("Missing BootstrapMethods attribute");
    }
  }
  return true;
}

}  // namespace

bool check_declared_length(FormatChecker& checker, std::string_view name, uint32_t length) {
  const auto* rule = std::ranges::find(kClassRules, name, &Rule::name);
  return rule == std::end(kClassRules) || check_fixed_length(checker, *rule, length);
}

bool check_field_attributes(FormatChecker& checker, const FieldInfo& field) {
  const auto rules = field.flags.is_static() ? kStaticFieldRules : std::span<const Rule>{};
  return check_declaration(checker, field.attributes_offset, rules, {.field = &field});
}

bool check_method_attributes(FormatChecker& checker, const MethodInfo& method) {
  return check_declaration(checker, method.attributes_offset, kMethodRules, {.method = &method});
}

bool check_class_attributes(FormatChecker& checker) {
  const ClassFile& file = checker.file();
  const auto host = file.attributes().find(file.pool(), "NestHost");
  const auto members = file.attributes().find(file.pool(), "NestMembers");
  if (host && members && checker.is_at_least(kJava11)) {
    return host->data() < members->data()
               ? checker.fail("Conflicting NestHost and NestMembers attributes")
               : checker.fail("Conflicting NestMembers and NestHost attributes");
  }
  return check_declaration(checker, file.attributes_offset, kClassRules, {}) &&
         check_bootstrap_indices(checker);
}

}  // namespace bromo::classfile
