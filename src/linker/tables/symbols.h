// The symbol table, which interns texts as reference-counted Symbols.
#pragma once

#include <span>
#include <string_view>

#include "layout/metadata/symbol.h"
#include "layout/objects/link.h"

namespace bromo::linker {

uint32_t hash_text(std::string_view text);

// Returns the text's symbol and counts one more use of it, or returns null if the metadata space is
// full. No function in this file reaches a safepoint.
[[nodiscard]] const Symbol* intern_symbol(std::string_view text);
// Interns all of the texts, or else none.
[[nodiscard]] bool intern_symbols(std::span<const std::string_view> texts,
                                  std::span<Link<const Symbol>> symbols);
void retain_symbol(const Symbol& symbol);
// Frees the symbol with its last use.
void release_symbol(const Symbol& symbol);
// Stops counting the uses of the symbols that exist so far, so that their pages of the snapshot
// stay shared.
void make_symbols_permanent();

}  // namespace bromo::linker
