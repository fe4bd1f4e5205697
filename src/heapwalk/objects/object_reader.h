// Objects by address and fields by name, whether they lie in a VM or in a heap dump; and values as
// text. All text in this layer is in modified UTF-8.
#pragma once

#include <optional>
#include <string>

#include "base/function_ref.h"
#include "base/units.h"
#include "base/value_kind.h"

namespace bromo {
struct Field;
}

namespace bromo::heapwalk {

struct Value {
  ValueKind kind;
  uint64_t bits;  // Widened with zeros. A reference is an address, and unresolved.
};

struct FieldValue {
  std::string_view name;
  bool is_static;
  Value value;
  const Field* declaration;  // Null in a dump.
};

// Which one is meant where a class and its superclass both have a field of some name.
enum class Namesake : uint8_t { kOfSuperclass, kOfSubclass };

// Each `object` is an address that `resolve` has given.
class ObjectReader {
 public:
  // The object that a reference leads to; 0 if it is null or leads to none.
  virtual Address resolve(Address reference) = 0;
  virtual size_t size_of(Address object) = 0;
  virtual Address mirror_of_class(Address object) = 0;
  // "java.util.ArrayList", "byte[]".
  virtual std::string type_name(Address object) = 0;
  // The name of the class that a mirror stands for; empty for any other object.
  virtual std::string mirrored_name(Address object) = 0;
  // Whether its class is, or extends, the boot loader's class of that name, which has slashes.
  virtual bool is_instance(Address object, std::string_view class_name) = 0;
  // Inherited fields come first. A mirror has its class's static fields too.
  virtual void for_each_field(Address object, FunctionRef<void(const FieldValue&)> visit) = 0;
  virtual std::optional<size_t> array_length(Address object) = 0;
  // It stops when `visit` returns false.
  virtual void for_each_element(Address array, FunctionRef<bool(size_t index, Value)> visit) = 0;

  // These take null too, and give zero where there is no such field or object.
  std::optional<Value> field(Address object, std::string_view name,
                             Namesake meant = Namesake::kOfSuperclass);
  uint64_t primitive_field(Address object, std::string_view name);
  Address object_field(Address object, std::string_view name,
                       Namesake meant = Namesake::kOfSuperclass);
  uint64_t static_field(Address mirror, std::string_view name);

  // The start of a String, and "..." if there is more. Nothing if it is null or not a String.
  std::string string_text(Address string, size_t max_length = SIZE_MAX);
  // Its type, with an array's length, the text of a string, or the class that a mirror stands for.
  std::string describe_object(Address object);
  // A primitive's value, or a reference's description and address.
  std::string describe_value(Value value);

 protected:
  ~ObjectReader() = default;

 private:
  bool is_box(Address object);
};

}  // namespace bromo::heapwalk
