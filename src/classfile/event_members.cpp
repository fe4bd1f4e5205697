#include "classfile/event_members.h"

#include <algorithm>

#include "base/units.h"
#include "classfile/opcodes.h"

namespace bromo::classfile {
namespace {

constexpr NameAndType kFields[] = {
    {kEventConfigurationField, kEventConfigurationType}, {"startTime", "J"}, {"duration", "J"}};
constexpr NameAndType kMethods[] = {{"begin", "()V"},
                                    {"end", "()V"},
                                    {"commit", "()V"},
                                    {"isEnabled", "()Z"},
                                    {"shouldCommit", "()Z"}};

using Bytes = std::vector<uint8_t>;

void put_u2(Bytes& out, std::initializer_list<size_t> values) {
  for (const size_t value : values)
    out.insert(out.end(), {static_cast<uint8_t>(value >> 8), static_cast<uint8_t>(value)});
}

bool declares(const ClassFile& file, const auto& members, NameAndType wanted) {
  return std::ranges::any_of(members, [&](const auto& member) {
    return file.pool().utf8(member.name) == wanted.name &&
           file.pool().utf8(member.descriptor) == wanted.descriptor;
  });
}

struct Additions {
  size_t add_text(std::string_view text) {
    texts.push_back(raw(Tag::kUtf8));
    put_u2(texts, {text.size()});
    texts.insert(texts.end(), text.begin(), text.end());
    return pool_size++;
  }

  void add_field(NameAndType field) {
    const size_t kind =
        field.name == kEventConfigurationField ? AccessFlags::kStatic : AccessFlags::kTransient;
    put_u2(fields, {kind | AccessFlags::kPrivate | AccessFlags::kSynthetic, add_text(field.name),
                    add_text(field.descriptor), 0});
  }

  // The added method does nothing, or returns false.
  void add_method(NameAndType method) {
    constexpr size_t kEmptyCodeBytes = 12;
    const Bytes code = method.descriptor.ends_with('V')
                           ? Bytes{raw(Opcode::kReturn)}
                           : Bytes{raw(Opcode::kIconst0), raw(Opcode::kIreturn)};
    put_u2(methods, {AccessFlags::kPublic | AccessFlags::kSynthetic, add_text(method.name),
                     add_text(method.descriptor), 1});
    put_u2(methods, {add_text("Code"), 0, kEmptyCodeBytes + code.size()});
    put_u2(methods, {1, 1, 0, code.size()});  // The stack's size, the locals', and the code's.
    methods.insert(methods.end(), code.begin(), code.end());
    put_u2(methods, {0, 0});  // No handlers and no attributes.
    ++method_count;
  }

  size_t pool_size;
  size_t method_count;
  Bytes texts{};
  Bytes fields{};
  Bytes methods{};
};

}  // namespace

std::vector<uint8_t> add_event_members(const ClassFile& file, bool is_of_library) {
  Additions added{file.pool().size(), file.methods.size()};
  for (const NameAndType field : kFields) {
    if (declares(file, file.fields, field)) return {};
    added.add_field(field);
  }
  for (const NameAndType method : kMethods) {
    if (!declares(file, file.methods, method)) {
      added.add_method(method);
    } else if (!is_of_library) {
      return {};
    }
  }
  const size_t field_count = file.fields.size() + std::size(kFields);
  if (std::max({added.pool_size, field_count, added.method_count}) > UINT16_MAX) return {};

  const uint8_t* start = file.bytes.data();
  const uint8_t* fields = file.interfaces().limit();
  const uint8_t* methods =
      file.fields.empty()
          ? fields + 2
          : Attributes::at(start + file.fields.back().attributes_offset).all().limit();
  Bytes out{start, start + ClassFile::kPoolOffset - 2};
  const auto put_table = [&](size_t count, const uint8_t* old_count, const uint8_t* end,
                             const Bytes& more) {
    put_u2(out, {count});
    out.insert(out.end(), old_count + 2, end);
    out.insert(out.end(), more.begin(), more.end());
  };
  put_table(added.pool_size, start + out.size(), start + file.body_offset, added.texts);
  out.insert(out.end(), start + file.body_offset, fields);
  put_table(field_count, fields, methods, added.fields);
  put_table(added.method_count, methods, start + file.attributes_offset, added.methods);
  out.insert(out.end(), start + file.attributes_offset, start + file.bytes.size());
  return out;
}

std::vector<uint8_t> unmark_configuration_field(const ClassFile& file) {
  constexpr size_t kHighFlagsBeforeAttributes = 6;
  Bytes out;
  for (const FieldInfo& field : file.fields) {
    if (file.pool().utf8(field.name) != kEventConfigurationField) continue;
    if (out.empty()) out.assign(file.bytes.begin(), file.bytes.end());
    out[field.attributes_offset - kHighFlagsBeforeAttributes] &= ~(AccessFlags::kSynthetic >> 8);
  }
  return out;
}

std::vector<uint8_t> make_methods_overridable(const ClassFile& file) {
  constexpr size_t kLowFlagsBeforeAttributes = 5;
  Bytes out{file.bytes.begin(), file.bytes.end()};
  for (const MethodInfo& method : file.methods)
    out[method.attributes_offset - kLowFlagsBeforeAttributes] &= ~AccessFlags::kFinal;
  return out;
}

}  // namespace bromo::classfile
