#include "runtime/objects/array_copy.h"

#include "heap/access.h"
#include "heap/long_copy.h"

namespace bromo::runtime {
namespace {

// Returns a word such as "int" or "object array", for a message.
const char* element_word(const Class& array) {
  return array.kind == ClassKind::kReferenceArray ? "object array" : keyword(array.element_kind);
}

Thrown raise_type_mismatch(Thread& thread, const Class& source, const Class& target) {
  if (!source.is_array() || !target.is_array()) {
    return thread.raise(Error::kArrayStore, "arraycopy: {} type {} is not an array",
                        source.is_array() ? "destination" : "source",
                        (source.is_array() ? target : source).external_name());
  }
  return thread.raise(Error::kArrayStore, "arraycopy: type mismatch: can not copy {}[] into {}[]",
                      element_word(source), element_word(target));
}

Thrown raise_bad_index(Thread& thread, const char* which, int64_t index, Handle array) {
  return thread.raise(Error::kArrayIndexOutOfBounds,
                      "arraycopy: {} index {} out of bounds for {}[{}]", which, index,
                      element_word(class_of(array.peek())), array.peek().array_length());
}

Thrown raise_bad_element(Thread& thread, const Class& source, const Class& target) {
  if (!target.is_subtype_of(source)) {
    return thread.raise(Error::kArrayStore, "arraycopy: type mismatch: can not copy {}[] into {}[]",
                        source.external_name(), target.external_name());
  }
  return thread.raise(Error::kArrayStore,
                      "arraycopy: element type mismatch: can not cast one of the elements of {}[] "
                      "to the type of the destination array, {}",
                      source.external_name(), target.external_name());
}

}  // namespace

Throws<void> copy_array(Thread& thread, Handle source, int32_t source_index, Handle target,
                        int32_t target_index, int32_t length) {
  if (source.is_null() || target.is_null()) return thread.raise(Error::kNullPointer);
  const Class& source_class = class_of(source.peek());
  const Class& target_class = class_of(target.peek());
  if (!source_class.is_array() || source_class.kind != target_class.kind ||
      source_class.element_kind != target_class.element_kind) {
    return raise_type_mismatch(thread, source_class, target_class);
  }

  if (source_index < 0) return raise_bad_index(thread, "source", source_index, source);
  if (target_index < 0) return raise_bad_index(thread, "destination", target_index, target);
  if (length < 0) {
    return thread.raise(Error::kArrayIndexOutOfBounds, "arraycopy: length {} is negative", length);
  }
  if (const int64_t end = int64_t{source_index} + length; end > source.peek().array_length()) {
    return raise_bad_index(thread, "last source", end, source);
  }
  if (const int64_t end = int64_t{target_index} + length; end > target.peek().array_length()) {
    return raise_bad_index(thread, "last destination", end, target);
  }

  if (heap::copy_elements_polling(thread, source, source_index, target, target_index, length)) {
    return {};
  }
  return raise_bad_element(thread, *source_class.component, *target_class.component);
}

}  // namespace bromo::runtime
