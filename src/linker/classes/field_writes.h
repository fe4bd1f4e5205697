// Most static fields, and nearly all final ones, are written only by their initialisers, and the
// top tier counts on that. Whatever else may write such a field first sets its watched word,
// `Field::is_rewritten`: an instruction as it is resolved, JNI as it stores, and Unsafe, reflection
// and method handles as they ask for the field's offset.
#pragma once

#include "layout/metadata/class.h"
#include "threads/thread.h"

namespace bromo::linker {

// Whether only the holder's initialisers have been able to write the field so far.
bool is_only_initialized(const Field& field);
// Whether anything may write the field, with no code left that expects otherwise.
bool may_be_rewritten(const Field& field);
// Makes that so. It may reach a safepoint.
void allow_rewriting(Thread& thread, const Field& field);

// The offset, for Java code that may then write there. It may reach a safepoint.
inline uint32_t reveal_offset(Thread& thread, const Field& field) {
  allow_rewriting(thread, field);
  return field.offset;
}

}  // namespace bromo::linker
