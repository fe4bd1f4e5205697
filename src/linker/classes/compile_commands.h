// -XX:CompileCommand, which has the effect of annotating the methods that it names.
#pragma once

#include "base/status.h"
#include "layout/metadata/method.h"

namespace bromo::linker {

// Parses one command a line, in HotSpot's syntax.
Status load_compile_commands(std::string_view lines);

// The method has its holder, name and descriptor, and has not run yet.
void apply_compile_commands(Method& method);

}  // namespace bromo::linker
