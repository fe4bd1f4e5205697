// A place in a method, and how stack traces name it.
#pragma once

#include "layout/metadata/method.h"

namespace bromo {

// An entry does not keep its method's class alive.
struct TraceEntry {
  Link<Method> method;
  Bci bci;
};

inline constexpr int32_t kNativeLine = -2;

// Returns the source line, or -1 if the method has no line numbers.
int32_t line_of(TraceEntry entry);
std::optional<std::string_view> source_file_of(const Class& type);

// Returns text such as "java.lang.Thread.run(java.base@25/Thread.java:1474)", for thread dumps and
// logs.
std::string format_entry(TraceEntry entry);

}  // namespace bromo
