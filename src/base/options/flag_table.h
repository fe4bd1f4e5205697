// Which flags there are. Private to flags.cpp, which keeps their state.
#pragma once

#include <span>

#include "base/function_ref.h"
#include "base/options/flags.h"

namespace bromo {

std::span<const Flag> effective_flags();

void for_each_inert_flag(FunctionRef<void(const Flag&)> visit);
std::optional<Flag> look_up_inert_flag(std::string_view name);

}  // namespace bromo
