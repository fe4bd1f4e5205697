// Finding and decoding attributes.
#include "classfile/attributes.h"

#include "classfile/version.h"

namespace bromo::classfile {
namespace {

template <typename Row>
Table<Row> table_or_empty(const uint8_t* body) {
  return body == nullptr ? Table<Row>{} : Table<Row>::at(body);
}

template <typename Row>
std::optional<Table<Row>> table_if_present(const uint8_t* body) {
  if (body == nullptr) return std::nullopt;
  return Table<Row>::at(body);
}

PoolIndex index_or_zero(const uint8_t* body) {
  return body == nullptr ? kNoEntry : read_index(body);
}

std::optional<std::string_view> text_if_present(const ConstantPool& pool, const uint8_t* body) {
  if (body == nullptr) return std::nullopt;
  return pool.utf8(read_index(body));
}

// Walks annotations (JVMS 4.7.16), which format checking leaves alone.
class AnnotationReader {
 public:
  explicit AnnotationReader(std::span<const uint8_t> bytes) : rest_{bytes} {}

  bool is_damaged() const { return is_damaged_; }

  uint16_t u2() {
    const uint8_t high = u1();
    return static_cast<uint16_t>(high << 8 | u1());
  }

  PoolIndex index() { return PoolIndex{u2()}; }

  // Returns the constant pool index of the next annotation element's value, if that is a string;
  // else 0.
  PoolIndex first_string() const {
    AnnotationReader ahead = *this;
    if (ahead.u2() == 0) return kNoEntry;
    ahead.u2();
    return ahead.u1() == 's' ? ahead.index() : kNoEntry;
  }

  // The constant of the first boolean among the elements that follow, or 0.
  PoolIndex first_boolean() const {
    AnnotationReader ahead = *this;
    for (uint32_t left = ahead.u2(); left > 0 && !ahead.is_damaged_; --left) {
      ahead.u2();
      if (AnnotationReader value = ahead; value.u1() == 'Z') return value.index();
      ahead.skip_value(0);
    }
    return kNoEntry;
  }

  void skip_elements(uint32_t nesting) {
    for (uint32_t left = u2(); left > 0 && !is_damaged_; --left) {
      u2();
      skip_value(nesting);
    }
  }

 private:
  static constexpr uint32_t kMaxNesting = 64;

  uint8_t u1() {
    is_damaged_ |= rest_.empty();
    if (is_damaged_) return 0;
    const uint8_t byte = rest_[0];
    rest_ = rest_.subspan(1);
    return byte;
  }

  void skip_value(uint32_t nesting) {
    is_damaged_ |= nesting > kMaxNesting;
    const char tag = static_cast<char>(u1());
    const uint16_t operand = u2();
    if (tag == 'e') {
      u2();
    } else if (tag == '@') {
      skip_elements(nesting + 1);
    } else if (tag == '[') {
      for (uint32_t left = operand; left > 0 && !is_damaged_; --left) skip_value(nesting + 1);
    } else {
      is_damaged_ |= std::string_view{"BCDFIJSZsc"}.find(tag) == std::string_view::npos;
    }
  }

  std::span<const uint8_t> rest_;
  bool is_damaged_ = false;
};

}  // namespace

InnerClass InnerClass::read(const uint8_t* at) {
  return {read_index(at), read_index(at + 2), read_index(at + 4), AccessFlags{read_u2(at + 6)}};
}

std::optional<std::span<const uint8_t>> Attributes::find(const ConstantPool& pool,
                                                         std::string_view name) const {
  for (const Attribute attribute : list_) {
    if (pool.utf8(attribute.name) == name) return attribute.body;
  }
  return std::nullopt;
}

const uint8_t* Attributes::find_since(const ConstantPool& pool, std::string_view name,
                                      uint16_t major_version) const {
  if (pool.major_version() < major_version) return nullptr;
  const auto body = find(pool, name);
  return body ? body->data() : nullptr;
}

std::optional<std::string_view> Attributes::source_file(const ConstantPool& pool) const {
  return text_if_present(pool, find_since(pool, "SourceFile", kJava1));
}

Table<InnerClass> Attributes::inner_classes(const ConstantPool& pool) const {
  return table_or_empty<InnerClass>(find_since(pool, "InnerClasses", kJava1));
}

std::optional<EnclosingMethod> Attributes::enclosing_method(const ConstantPool& pool) const {
  const uint8_t* body = find_since(pool, "EnclosingMethod", kJava5);
  if (body == nullptr) return std::nullopt;
  return EnclosingMethod{read_index(body), read_index(body + 2)};
}

PoolIndex Attributes::nest_host(const ConstantPool& pool) const {
  return index_or_zero(find_since(pool, "NestHost", kJava11));
}

Table<PoolIndex> Attributes::nest_members(const ConstantPool& pool) const {
  return table_or_empty<PoolIndex>(find_since(pool, "NestMembers", kJava11));
}

std::optional<Table<PoolIndex>> Attributes::permitted_subclasses(const ConstantPool& pool) const {
  return table_if_present<PoolIndex>(find_since(pool, "PermittedSubclasses", kJava17));
}

std::optional<Table<RecordComponent>> Attributes::record_components(
    const ConstantPool& pool) const {
  return table_if_present<RecordComponent>(find_since(pool, "Record", kJava16));
}

Table<BootstrapMethod> Attributes::bootstrap_methods(const ConstantPool& pool) const {
  return table_or_empty<BootstrapMethod>(find_since(pool, "BootstrapMethods", kJava7));
}

PoolIndex Attributes::constant_value(const ConstantPool& pool) const {
  return index_or_zero(find_since(pool, "ConstantValue", kJava1));
}

Table<PoolIndex> Attributes::exceptions(const ConstantPool& pool) const {
  return table_or_empty<PoolIndex>(find_since(pool, "Exceptions", kJava1));
}

std::optional<Table<MethodParameter>> Attributes::method_parameters(
    const ConstantPool& pool) const {
  const uint8_t* body = find_since(pool, "MethodParameters", kJava1);
  if (body == nullptr) return std::nullopt;
  return Table<MethodParameter>{body + 1, body[0]};
}

std::optional<std::string_view> Attributes::signature(const ConstantPool& pool) const {
  return text_if_present(pool, find_since(pool, "Signature", kJava5));
}

void Attributes::for_each_annotation(const ConstantPool& pool,
                                     FunctionRef<void(Annotation)> visit) const {
  const auto body = find(pool, "RuntimeVisibleAnnotations");
  if (!body) return;
  AnnotationReader reader{*body};
  for (uint32_t left = reader.u2(); left > 0; --left) {
    const PoolIndex type = reader.index();
    const PoolIndex text = reader.first_string();
    const PoolIndex boolean = reader.first_boolean();
    reader.skip_elements(0);
    if (reader.is_damaged() || pool.tag(type) != Tag::kUtf8) return;
    visit({pool.utf8(type), pool.tag(text) == Tag::kUtf8 ? pool.utf8(text) : "",
           pool.tag(boolean) == Tag::kInteger ? std::optional{pool.int_value(boolean) != 0}
                                              : std::nullopt});
  }
}

}  // namespace bromo::classfile
