// The table that makes equal texts the same Symbol.
#pragma once

#include <span>
#include <string_view>

#include "layout/metadata/symbol.h"
#include "layout/objects/link.h"

namespace bromo::linker {

uint32_t hash_text(std::string_view text);

// Counts one more use of the symbol. Null if the metadata space is full. None of these reaches a
// safepoint.
[[nodiscard]] const Symbol* intern_symbol(std::string_view text);
// The same for all of the texts, or else for none.
[[nodiscard]] bool intern_symbols(std::span<const std::string_view> texts,
                                  std::span<Link<const Symbol>> symbols);
void retain_symbol(const Symbol& symbol);
// Frees the symbol with its last use.
void release_symbol(const Symbol& symbol);
// Those so far are no longer counted, so their pages of the snapshot stay shared.
void make_symbols_permanent();

}  // namespace bromo::linker
