// The table that makes equal names and descriptors the same Symbol.
#pragma once

#include <string_view>

#include "layout/symbol.h"

namespace bromo::linker {

uint32_t hash_text(std::string_view text);

// Counts one more use of the symbol. None of these reaches a safepoint.
const Symbol& intern_symbol(std::string_view text);
// Frees the symbol with its last use.
void release_symbol(const Symbol& symbol);
// Those so far are no longer counted, so their pages of the snapshot stay shared.
void make_symbols_permanent();

}  // namespace bromo::linker
