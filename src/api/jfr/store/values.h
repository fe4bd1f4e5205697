// What the VM gives the fields of an event or a constant.
#pragma once

#include <concepts>
#include <span>
#include <string>
#include <variant>

#include "api/jfr/store/field_name.h"
#include "api/jfr/store/thread_identity.h"
#include "api/sampler/stack_walk.h"
#include "layout/metadata/loader.h"

namespace bromo::jfr {

// Of a constant that the current epoch has. 0 is null.
enum class Key : uint64_t {};

// A java.lang.Thread, or null.
struct JavaThread {
  Ref object;
};

// A Java thread by its id, if the epoch has it already.
struct KnownThread {
  int64_t java_id;
};

// Its classes are loaded.
struct StackTrace {
  std::span<const sampler::StackFrame> frames;
  bool is_truncated;
};

// The elements of an array, encoded already.
struct Elements {
  size_t count;
  std::string_view bytes;
};

// It borrows what it points at. Text, which may be modified UTF-8, also does for a constant that
// has nothing but a text. A null pointer is null.
struct Value : std::variant<std::monostate, int64_t, double, std::string_view, Key, const Class*,
                            const Method*, const Loader*, const Module*, const Package*,
                            const ThreadIdentity*, JavaThread, KnownThread, StackTrace, Elements> {
  using variant::variant;
  Value(std::integral auto number) : variant{static_cast<int64_t>(number)} {}
  Value(const char* text) : Value{text == nullptr ? Value{} : Value{std::string_view{text}}} {}
  Value(const Symbol* text) : Value{text == nullptr ? Value{} : Value{text->text()}} {}
  template <typename T>
  Value(Link<T> link) : Value{static_cast<const T*>(link.get())} {}
};

struct NamedValue {
  FieldName name;
  Value value;
};

// In any order. A field that is not named is zero or null.
using Fields = std::initializer_list<NamedValue>;

// Null if the field is not named.
inline const Value* value_named(Fields fields, FieldName name) {
  for (const NamedValue& each : fields) {
    if (each.name == name) return &each.value;
  }
  return nullptr;
}

}  // namespace bromo::jfr
