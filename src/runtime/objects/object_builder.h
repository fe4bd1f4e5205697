// Filling the fields of a library object, one allocation after another.
#pragma once

#include "linker/tables/boot_members.h"

namespace bromo::runtime {

// Makes an instance without a constructor. After the first exception, later steps do nothing.
class ObjectBuilder : Immovable {
 public:
  ObjectBuilder(Thread& thread, linker::BootClass& type)
      : thread_{thread}, object_{type.allocate(thread).value_or_default()} {}

  template <typename T>
  ObjectBuilder& set(linker::BootField& field, std::type_identity_t<T> value) {
    if (!thread_.has_exception()) field.at<T>(object_.peek()) = value;
    return *this;
  }

  ObjectBuilder& set(linker::BootField& field, Handle value) {
    if (!thread_.has_exception()) field.set(object_, value);
    return *this;
  }

  ObjectBuilder& set(linker::BootField& field, const Class& value) {
    if (!thread_.has_exception()) field.set(object_.peek(), value.mirror);
    return *this;
  }

  // `make` returns a Throws<Handle> or a Throws<Class*>.
  template <typename Make>
  ObjectBuilder& make(linker::BootField& field, const Make& make) {
    if (thread_.has_exception()) return *this;
    const HandleScope scope{thread_};
    const auto value = make();
    if (!value) return *this;
    if constexpr (std::is_same_v<decltype(make()), Throws<Class*>>) {
      return set(field, **value);
    } else {
      return set(field, *value);
    }
  }

  Throws<Handle> finish() const {
    if (thread_.has_exception()) return thread_.thrown();
    return object_;
  }

 private:
  Thread& thread_;
  Handle object_;
};

// Fills a new array of references with `make(index)`, unless allocating the array has failed.
Throws<Handle> build_array(Thread& thread, Throws<Handle> array,
                           FunctionRef<Throws<Handle>(uint32_t)> make);

// Returns a Class[].
Throws<Handle> new_class_array(Thread& thread, std::span<const Link<Class>> classes);

// Returns a String[].
Throws<Handle> new_string_array(Thread& thread, std::span<const std::string_view> texts);

}  // namespace bromo::runtime
