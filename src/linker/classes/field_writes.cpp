#include "linker/classes/field_writes.h"

#include "code/dependencies.h"
#include "layout/metadata/loader.h"

namespace bromo::linker {
namespace {

// The VM itself writes fields of the boot loader's classes, and synthetic statics of classes of
// events. Static finals and trusted finals are constant without being watched.
bool is_watched(const Field& field) {
  if (field.holder->loader->is_boot() || field.is_volatile()) return false;
  return field.is_static() ? !field.is_final() && (field.access & AccessFlags::kSynthetic) == 0
                           : field.is_final() && !field.holder->trusts_final_fields;
}

}  // namespace

bool is_only_initialized(const Field& field) {
  return is_watched(field) && load_acquire(field.is_rewritten) == 0;
}

bool may_be_rewritten(const Field& field) {
  return !is_watched(field) || code::has_settled_at(field.is_rewritten, 1);
}

void allow_rewriting(Thread& thread, const Field& field) {
  if (!may_be_rewritten(field))
    code::change_watched_word(thread, const_cast<uint32_t&>(field.is_rewritten), 1);
}

}  // namespace bromo::linker
