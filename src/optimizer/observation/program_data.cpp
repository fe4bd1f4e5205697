#include "optimizer/observation/program_data.h"

#include <bit>

#include "layout/loader.h"
#include "linker/well_known.h"

namespace bromo::optimizer {
namespace {

bool is_library_static(const Field& field) {
  return field.is_static() && field.holder->loader->is_boot_or_platform();
}

// Method and variable handles describe members; the values that a program binds are in a species.
// A ThreadLocal has only a serial number.
bool is_library_bookkeeping(const Field& field) {
  const std::string_view holder = field.holder->name->text();
  return holder == "java/lang/ThreadLocal" || (holder.starts_with("java/lang/invoke/") &&
                                               holder.find("$Species") == std::string_view::npos);
}

// The library's class for a string concatenation has the fixed parts of the text in an array.
bool holds_recipe_text(const Field& field) {
  return field.holder->loader->is_boot() &&
         field.holder->name->text().starts_with("java/lang/StringConcatHelper$");
}

}  // namespace

// Small, a single bit, or a mask of low bits.
bool is_plain_number(int64_t number) {
  const auto bits = static_cast<uint64_t>(number);
  return (number >= INT8_MIN && number <= UINT8_MAX) || std::has_single_bit(bits) ||
         std::has_single_bit(bits + 1);
}

bool is_program_data(Transcript& transcript, Ref object, const Field* field, int64_t number) {
  // Small elements would add up to a text.
  const bool is_harmless =
      field != nullptr &&
      (is_plain_number(number) || is_library_static(*field) || is_library_bookkeeping(*field));
  return !is_harmless && !transcript.is_literal(object);
}

void trace_literals(Transcript& transcript, Ref object, const Field* field, Ref value) {
  if (value.is_null()) return;
  const bool is_table = class_of(value).is_array() && field != nullptr &&
                        (is_library_static(*field) || holds_recipe_text(*field));
  const bool is_part = class_of(value).is_array() || &class_of(value) == linker::well_known.string;
  if (is_table || (is_part && transcript.is_literal(object))) transcript.mark_literal(value);
}

}  // namespace bromo::optimizer
