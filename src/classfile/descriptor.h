// Field and method descriptors, and the names of classes and members (JVMS 4.2 and 4.3).
#pragma once

#include <string>
#include <string_view>

#include "base/value_kind.h"

namespace bromo::classfile {

inline constexpr uint32_t kMaxArrayDimensions = 255;
inline constexpr uint32_t kMaxParameterSlots = 255;

// Except for the validity checks at the end of this file, every function needs a valid descriptor.

// The field descriptor that starts at `start`.
inline std::string_view field_descriptor_at(const char* start) {
  const char* last = start;
  while (*last == '[') ++last;
  if (*last == 'L') {
    while (*last != ';') ++last;
  }
  return {start, static_cast<size_t>(last + 1 - start)};
}

// The field descriptors of a method's parameters: `for (std::string_view type : Parameters{d})`.
class Parameters {
 public:
  struct End {};
  class Iterator {
   public:
    explicit Iterator(const char* start) : type_{field_descriptor_at(start)} {}
    std::string_view operator*() const { return type_; }
    Iterator& operator++() {
      type_ = field_descriptor_at(type_.data() + type_.size());
      return *this;
    }
    bool operator==(End /*end*/) const { return type_[0] == ')'; }

   private:
    std::string_view type_;
  };

  explicit Parameters(std::string_view method_descriptor) : descriptor_{method_descriptor} {}
  Iterator begin() const { return Iterator{&descriptor_[1]}; }
  static End end() { return {}; }

 private:
  std::string_view descriptor_;
};

inline ValueKind kind_of(std::string_view field_descriptor) {
  return kind_of_descriptor(field_descriptor[0]);
}

// Neither function counts a receiver.
uint32_t parameter_count(std::string_view method_descriptor);
uint32_t parameter_slots(std::string_view method_descriptor);

// Returns a field descriptor, or "V".
std::string_view result_descriptor(std::string_view method_descriptor);
inline ValueKind result_kind(std::string_view method_descriptor) {
  return kind_of(result_descriptor(method_descriptor));
}

// "Ljava/lang/String;" gives "java/lang/String". An array's descriptor is its name already.
inline std::string_view class_name_of(std::string_view reference_descriptor) {
  if (reference_descriptor[0] != 'L') return reference_descriptor;
  return reference_descriptor.substr(1, reference_descriptor.size() - 2);
}

// "java/lang/String" gives "java/lang"; a class in the unnamed package gives "".
std::string_view package_of(std::string_view class_name);

// Returns the name in Class.getName's form: "java.lang.String", "[Ljava.lang.String;".
std::string dotted_name(std::string_view class_name);
// Returns the type as in source code: "int", "java.lang.String[]".
std::string external_type(std::string_view field_descriptor);
// Returns text such as "int, java.lang.String[]".
std::string external_parameters(std::string_view method_descriptor);
// Returns text such as "void java.lang.Thread.sleep(long, int)". `class_name` may be dotted
// already.
std::string external_method(std::string_view class_name, std::string_view name,
                            std::string_view descriptor);

// The checks below accept any text.

// Checks the name of a class or interface, not of an array.
bool is_valid_class_name(std::string_view name);
bool is_valid_field_name(std::string_view name);
bool is_valid_method_name(std::string_view name);
bool is_valid_field_descriptor(std::string_view descriptor);
bool is_valid_method_descriptor(std::string_view descriptor);

}  // namespace bromo::classfile
