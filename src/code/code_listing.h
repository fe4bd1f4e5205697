// Reports new code to -XX:PrintAssembly, and to the map file that `perf` reads.
#pragma once

#include "layout/code/code.h"

namespace bromo::code {

void list_code(const Code& code);
std::string perf_map_line(const Code& code);

}  // namespace bromo::code
