// Views of the checked attributes of a class, field, method, code or record component (JVMS 4.7).
#pragma once

#include <optional>
#include <span>
#include <string_view>

#include "base/function_ref.h"
#include "classfile/access_flags.h"
#include "classfile/constant_pool.h"

namespace bromo::classfile {

struct Attribute {
  static Attribute read(const uint8_t* at) { return {read_index(at), {at + 6, read_u4(at + 2)}}; }
  static uint32_t size_at(const uint8_t* at) { return 6 + read_u4(at + 2); }

  PoolIndex name;
  std::span<const uint8_t> body;
};

struct InnerClass {
  static InnerClass read(const uint8_t* at);
  static uint32_t size_at(const uint8_t* /*at*/) { return 8; }

  PoolIndex inner_class;
  PoolIndex outer_class;  // 0 unless the class is a member.
  PoolIndex simple_name;  // 0 if the class is anonymous.
  AccessFlags flags;
};

struct EnclosingMethod {
  PoolIndex enclosing_class;
  PoolIndex name_and_type;  // 0 outside a method.
};

struct BootstrapMethod {
  static BootstrapMethod read(const uint8_t* at) {
    return {read_index(at), Table<PoolIndex>::at(at + 2)};
  }
  static uint32_t size_at(const uint8_t* at) { return 4 + 2U * read_u2(at + 2); }

  PoolIndex method_handle;
  Table<PoolIndex> arguments;
};

struct MethodParameter {
  static MethodParameter read(const uint8_t* at) { return {read_index(at), read_u2(at + 2)}; }
  static uint32_t size_at(const uint8_t* /*at*/) { return 4; }

  PoolIndex name;  // 0 if the parameter has no name. Unchecked: reflection reports a bad index.
  uint16_t flags;
};

struct RecordComponent;

struct Annotation {
  std::string_view type;              // Such as "Ljdk/internal/vm/annotation/Stable;".
  std::string_view text;              // The value of its first element, if that is a string.
  std::optional<bool> first_boolean;  // The value of its first element of that type.
};

// The readers return an empty table, index 0 or nullopt for an absent attribute, and for one that
// the file's version is too old to have.
class Attributes {
 public:
  Attributes() = default;
  static Attributes at(const uint8_t* u2_count) { return Attributes{u2_count}; }

  Table<Attribute> all() const { return list_; }

  // Returns the body of the first attribute of that name. This is how reflection gets raw
  // annotations.
  std::optional<std::span<const uint8_t>> find(const ConstantPool& pool,
                                               std::string_view name) const;

  // The attributes of a class.
  std::optional<std::string_view> source_file(const ConstantPool& pool) const;
  Table<InnerClass> inner_classes(const ConstantPool& pool) const;
  std::optional<EnclosingMethod> enclosing_method(const ConstantPool& pool) const;
  PoolIndex nest_host(const ConstantPool& pool) const;
  Table<PoolIndex> nest_members(const ConstantPool& pool) const;
  // Present exactly when the class is sealed.
  std::optional<Table<PoolIndex>> permitted_subclasses(const ConstantPool& pool) const;
  std::optional<Table<RecordComponent>> record_components(const ConstantPool& pool) const;
  Table<BootstrapMethod> bootstrap_methods(const ConstantPool& pool) const;

  // The ConstantValue of a static field. The attribute is not checked on any other field.
  PoolIndex constant_value(const ConstantPool& pool) const;

  // The attributes of a method.
  Table<PoolIndex> exceptions(const ConstantPool& pool) const;
  std::optional<Table<MethodParameter>> method_parameters(const ConstantPool& pool) const;

  std::optional<std::string_view> signature(const ConstantPool& pool) const;

  // Visits the annotations that are visible at run time. Their bytes are unchecked, so the visit
  // stops at the first damage.
  void for_each_annotation(const ConstantPool& pool, FunctionRef<void(Annotation)> visit) const;

 private:
  explicit Attributes(const uint8_t* u2_count) : list_{Table<Attribute>::at(u2_count)} {}

  const uint8_t* find_since(const ConstantPool& pool, std::string_view name,
                            uint16_t major_version) const;

  Table<Attribute> list_;
};

struct RecordComponent {
  static RecordComponent read(const uint8_t* at) {
    return {read_index(at), read_index(at + 2), Attributes::at(at + 4)};
  }
  static uint32_t size_at(const uint8_t* at) {
    return static_cast<uint32_t>(Table<Attribute>::at(at + 4).limit() - at);
  }

  PoolIndex name;
  PoolIndex descriptor;
  Attributes attributes;
};

}  // namespace bromo::classfile
