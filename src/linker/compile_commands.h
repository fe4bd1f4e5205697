// -XX:CompileCommand, which has the effect of annotating the methods that it names.
#pragma once

#include <string>

#include "layout/method.h"

namespace bromo::linker {

// One command a line, in HotSpot's syntax. Returns the complaint, or nothing.
std::string load_compile_commands(std::string_view lines);

// The method has its holder, name and descriptor, and has not run yet.
void apply_compile_commands(Method& method);

}  // namespace bromo::linker
