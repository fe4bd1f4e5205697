// java.lang.reflect.Array.
#include <vector>

#include "api/entry.h"
#include "api/jdk/conversions.h"
#include "classfile/descriptor.h"
#include "heap/access.h"
#include "heap/allocation.h"
#include "linker/loading/loading.h"
#include "linker/tables/boxing.h"
#include "runtime/objects/multi_array.h"

namespace bromo::api {
namespace {

Thrown raise_mismatch(Thread& thread) {
  return thread.raise(Error::kIllegalArgument, "argument type mismatch");
}

Throws<Class*> array_type(Thread& thread, Handle array) {
  if (array.is_null()) return thread.raise(Error::kNullPointer);
  Class& type = heap::type_of(array.peek());
  if (!type.is_array()) return thread.raise(Error::kIllegalArgument, "Argument is not an array");
  return &type;
}

// Returns the element kind, after checking that the element exists.
Throws<ValueKind> element_kind(Thread& thread, Handle array, jint index, bool must_be_primitive) {
  const auto type = array_type(thread, array);
  if (!type) return type.thrown();
  if (must_be_primitive && type->kind != ClassKind::kPrimitiveArray) {
    return thread.raise(Error::kIllegalArgument, "Argument is not an array of primitive type");
  }
  if (index < 0 || index >= array.peek().array_length()) {
    return thread.raise(Error::kArrayIndexOutOfBounds);
  }
  return type->element_kind;
}

JavaValue load_primitive(Ref array, jint index, ValueKind kind) {
  return JavaValue::from_bits(kind,
                              heap::load_bits(array, heap::element_offset(kind, index), kind));
}

Throws<void> store_primitive(Thread& thread, Handle array, jint index, ValueKind kind,
                             std::optional<JavaValue> value) {
  if (!value) return raise_mismatch(thread);
  heap::store_bits(array.peek(), heap::element_offset(kind, index), kind, value->bits());
  return {};
}

Throws<Class*> array_class(Thread& thread, Class& element, uint32_t dimensions) {
  const bool is_void = element.is_primitive() && element.element_kind == ValueKind::kVoid;
  if (is_void || linker::array_dimensions(element) + dimensions > classfile::kMaxArrayDimensions) {
    return thread.raise(Error::kIllegalArgument);
  }
  Throws<Class*> type = &element;
  for (uint32_t i = 0; i < dimensions && type; ++i) type = linker::array_class_of(thread, **type);
  return type;
}

}  // namespace

BROMO_EXPORT jint JVM_GetArrayLength(JNIEnv* env, jobject array) {
  return enter(env, [&](Thread& thread) {
    return array_type(thread, handle_of(array)) ? ref_of(array).array_length() : 0;
  });
}

BROMO_EXPORT jobject JVM_GetArrayElement(JNIEnv* env, jobject array, jint index) {
  return enter(env, [&](Thread& thread) -> Throws<Handle> {
    const auto kind = element_kind(thread, handle_of(array), index, false);
    if (!kind) return kind.thrown();
    if (*kind == ValueKind::kReference) return heap::load_element(thread, ref_of(array), index);
    return linker::box(thread, *kind, load_primitive(ref_of(array), index, *kind));
  });
}

BROMO_EXPORT jvalue JVM_GetPrimitiveArrayElement(JNIEnv* env, jobject array, jint index,
                                                 jint wanted_kind) {
  const auto bits = enter(env, [&](Thread& thread) -> Throws<uint64_t> {
    const auto kind = element_kind(thread, handle_of(array), index, true);
    if (!kind) return kind.thrown();
    const auto value = widen(load_primitive(ref_of(array), index, *kind), *kind,
                             static_cast<ValueKind>(wanted_kind));
    if (!value) return raise_mismatch(thread);
    return value->bits();
  });
  return std::bit_cast<jvalue>(bits);
}

BROMO_EXPORT void JVM_SetArrayElement(JNIEnv* env, jobject array, jint index, jobject object) {
  enter(env, [&](Thread& thread) -> Throws<void> {
    const auto kind = element_kind(thread, handle_of(array), index, false);
    if (!kind) return kind.thrown();
    const Ref value = ref_of(object);
    if (*kind != ValueKind::kReference) {
      if (value.is_null()) return thread.raise(Error::kIllegalArgument);
      return store_primitive(thread, handle_of(array), index, *kind, unbox_and_widen(value, *kind));
    }
    if (!value.is_null() && !heap::is_instance(value, *heap::type_of(ref_of(array)).component)) {
      return thread.raise(Error::kIllegalArgument, "array element type mismatch");
    }
    heap::store_element(ref_of(array), index, value);
    return {};
  });
}

BROMO_EXPORT void JVM_SetPrimitiveArrayElement(JNIEnv* env, jobject array, jint index, jvalue value,
                                               unsigned char given_kind) {
  enter(env, [&](Thread& thread) -> Throws<void> {
    const auto kind = element_kind(thread, handle_of(array), index, true);
    if (!kind) return kind.thrown();
    const auto from = static_cast<ValueKind>(given_kind);
    const JavaValue given = JavaValue::from_bits(from, std::bit_cast<uint64_t>(value));
    return store_primitive(thread, handle_of(array), index, *kind, widen(given, from, *kind));
  });
}

BROMO_EXPORT jobject JVM_NewArray(JNIEnv* env, jclass element, jint length) {
  return enter(env, [&](Thread& thread) -> Throws<Handle> {
    if (element == nullptr) return thread.raise(Error::kNullPointer);
    if (length < 0) return thread.raise(Error::kNegativeArraySize, "{}", length);
    const auto type = array_class(thread, class_of(element), 1);
    if (!type) return type.thrown();
    return heap::allocate_array(thread, **type, length);
  });
}

BROMO_EXPORT jobject JVM_NewMultiArray(JNIEnv* env, jclass element, jintArray lengths) {
  return enter(env, [&](Thread& thread) -> Throws<Handle> {
    if (element == nullptr || lengths == nullptr) return thread.raise(Error::kNullPointer);
    const std::span<const jint> in_heap = heap::elements<jint>(ref_of(lengths));
    const std::vector<jint> copy(in_heap.begin(), in_heap.end());
    if (copy.empty() || copy.size() > classfile::kMaxArrayDimensions) {
      return thread.raise(Error::kIllegalArgument);
    }
    const auto type = array_class(thread, class_of(element), copy.size());
    if (!type) return type.thrown();
    return runtime::new_multi_array(thread, **type, copy);
  });
}

}  // namespace bromo::api
