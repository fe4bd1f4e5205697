#include "optimizer/observation/program_data.h"

#include "base/format.h"
#include "layout/loader.h"
#include "linker/well_known.h"

namespace bromo::optimizer {
namespace {

constexpr const char* kHoldsData = "it holds the program's data";

bool is_small(int64_t number) { return number >= INT8_MIN && number <= UINT8_MAX; }

bool is_library_static(const Field& field) {
  return field.is_static() && field.holder->loader->is_boot_or_platform();
}

// Method and variable handles describe members. The values that a program binds are in a species.
bool describes_member(const Field& field) {
  const std::string_view holder = field.holder->name->text();
  return holder.starts_with("java/lang/invoke/") &&
         holder.find("$Species") == std::string_view::npos;
}

// The library's class for a string concatenation has the fixed parts of the text in an array.
bool holds_recipe_text(const Field& field) {
  return field.holder->loader->is_boot() &&
         field.holder->name->text().starts_with("java/lang/StringConcatHelper$");
}

}  // namespace

void review_folded_number(Transcript& transcript, Ref object, const Field* field, int64_t number) {
  // Small elements add up to a text.
  const bool is_harmless = field != nullptr && (is_small(number) || is_library_static(*field) ||
                                                describes_member(*field));
  if (is_harmless || transcript.is_literal(object)) return;
  transcript.give_up(field == nullptr
                         ? format("{}, from a {}", kHoldsData, class_of(object).external_name())
                         : format("{}, from {}.{}", kHoldsData, field->holder->external_name(),
                                  field->name->text()));
}

void review_folded_reference(Transcript& transcript, Ref object, const Field* field, Ref value) {
  if (value.is_null()) return;
  const bool is_table = class_of(value).is_array() && field != nullptr &&
                        (is_library_static(*field) || holds_recipe_text(*field));
  const bool is_part = class_of(value).is_array() || &class_of(value) == linker::well_known.string;
  if (is_table || (is_part && transcript.is_literal(object))) transcript.mark_literal(value);
}

void review_dynamic_constant(Transcript& transcript, int64_t number) {
  if (!is_small(number)) transcript.give_up(kHoldsData);
}

}  // namespace bromo::optimizer
