// The members of the class library that the recorder uses. They are looked up as they are needed,
// so that a program which does not record loads and prepares none of them.
#pragma once

#include <string>

#include "threads/java_call.h"

namespace bromo::jfr {

// Of the class or a superclass. It is there.
const Field& field_named(const Class& type, std::string_view name);
Ref reference_field(Ref object, std::string_view name);

// Modified UTF-8. Empty for null.
std::string text_of(Ref string);

// From standard UTF-8.
Throws<Handle> new_text(Thread& thread, std::string_view text);

// Initialises a class of the boot loader.
Throws<Class*> library_class(Thread& thread, std::string_view name);

// The method is the only one of its name with that many arguments, unless `name` goes on with the
// start of its descriptor. A receiver is the first argument.
Throws<JavaValue> call_static(Thread& thread, std::string_view class_name, std::string_view name,
                              std::initializer_list<JavaValue> arguments = {});
Throws<JavaValue> call_method(Thread& thread, std::string_view name,
                              std::initializer_list<JavaValue> arguments);
Throws<Handle> construct(Thread& thread, std::string_view class_name,
                         std::initializer_list<JavaValue> arguments = {},
                         std::string_view parameters = "");

template <typename T>
Throws<Handle> new_array(Thread& thread, std::span<const T> elements);

// Of a String[], whose nulls are empty.
std::vector<std::string> texts_of(Ref array);

}  // namespace bromo::jfr
