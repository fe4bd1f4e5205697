#include "optimizer/view/program_data.h"

#include "layout/metadata/loader.h"
#include "layout/objects/pinned_fields.h"
#include "linker/tables/well_known.h"

namespace bromo::optimizer {
namespace {

bool is_library_static(const Field& field) {
  return field.is_static() && field.holder->loader->is_boot_or_platform();
}

// Method and variable handles describe members; the values that a program binds are in a species.
// A ThreadLocal has only a serial number, and a Class what its class file says. The Vector
// API's species and operators are the same in every program.
bool is_library_bookkeeping(const Field& field) {
  const std::string_view holder = field.holder->name->text();
  return holder == "java/lang/ThreadLocal" || holder == "java/lang/Class" ||
         holder.starts_with("jdk/incubator/vector/") ||
         (holder.starts_with("java/lang/invoke/") &&
          holder.find("$Species") == std::string_view::npos);
}

// Whether the field picks one of a few paths through the code, and so tells only what the counts of
// a branch tell.
bool is_choice(const Field& field) {
  const std::string_view holder = field.holder->name->text();
  return field.kind == ValueKind::kBoolean ||
         (holder == "java/lang/Enum" && field.name->text() == "ordinal") ||
         (holder == "java/lang/String" && field.offset == kStringCoderOffset);
}

// The library's class for a string concatenation has the fixed parts of the text, and their length.
bool holds_recipe_text(const Field& field) {
  return field.holder->loader->is_boot() &&
         field.holder->name->text().starts_with("java/lang/StringConcatHelper$");
}

}  // namespace

bool is_program_data(Transcript& transcript, Ref object, const Field* field) {
  const bool is_harmless =
      field != nullptr && (is_choice(*field) || is_library_static(*field) ||
                           is_library_bookkeeping(*field) || holds_recipe_text(*field));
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
