// Making, copying and pinning arrays from C.
#include <cstdlib>
#include <cstring>

#include "api/jni/functions.h"
#include "classfile/descriptor.h"
#include "heap/access.h"
#include "heap/allocation.h"
#include "heap/pinning.h"
#include "linker/loading/loading.h"
#include "linker/resolution/linking.h"
#include "linker/tables/well_known.h"

namespace bromo::jni {
namespace {

// Returns the elements of a primitive array, valid until the next safepoint.
std::span<uint8_t> bytes_of(jarray array) {
  const Ref object = handle_of(array).peek();
  const size_t length = heap::array_length(object);
  return {&object.field<uint8_t>(kArrayElementsOffset),
          length << size_log2(heap::type_of(object).element_kind)};
}

Throws<void> check_index(Thread& thread, jarray array, jsize index) {
  const int32_t length = heap::array_length(handle_of(array));
  if (index >= 0 && index < length) return {};
  return thread.raise(Error::kArrayIndexOutOfBounds, "Index {} out of bounds for length {}", index,
                      length);
}

jobjectArray new_object_array(JNIEnv* env, jsize length, jclass element_class, jobject initial) {
  return enter_java(env, [&](Thread& thread) -> Throws<Handle> {
    Class& component = class_of(element_class);
    const auto initialized = linker::initialize_class(thread, linker::element_class(component));
    if (!initialized) return initialized.thrown();
    const auto type = linker::array_class_of(thread, component);
    if (!type) return type.thrown();
    const auto array = heap::allocate_array(thread, **type, length);
    if (!array || handle_of(initial).is_null()) return array;
    for (jsize i = 0; i < length; ++i) heap::store_element(*array, i, handle_of(initial));
    return array;
  });
}

jobject get_element(JNIEnv* env, jobjectArray array, jsize index) {
  return enter(env, [&](Thread& thread) {
    return check_index(thread, array, index) ? heap::load_element(handle_of(array), index) : Ref{};
  });
}

void set_element(JNIEnv* env, jobjectArray array, jsize index, jobject element) {
  enter(env, [&](Thread& thread) -> Throws<void> {
    if (const auto checked = check_index(thread, array, index); !checked) return checked;
    const Handle value = handle_of(element);
    const Class& component = *heap::type_of(handle_of(array)).component;
    if (!value.is_null() && !heap::is_instance(value, component)) {
      // As in source code, the index comes before the component's own dimensions.
      std::string place = classfile::external_type(linker::descriptor_of(component));
      place.insert(std::min(place.find('['), place.size()), format("[{}]", index));
      return thread.raise(Error::kArrayStore, "type mismatch: can not store {} to {}",
                          heap::type_of(value).external_name(), place);
    }
    heap::store_element(handle_of(array), index, value);
    return {};
  });
}

jarray new_primitive_array(JNIEnv* env, ValueKind kind, jsize length) {
  return enter(env, [&](Thread& thread) {
    return heap::allocate_array(thread, linker::primitive_array_class(kind), length);
  });
}

void* copy_elements(JNIEnv* env, jarray array, jboolean* is_copy) {
  return enter(env, [&](Thread& thread) {
    void* copy = allocate_copy(thread, bytes_of(array).size());
    if (copy != nullptr) std::memcpy(copy, bytes_of(array).data(), bytes_of(array).size());
    report_copy(is_copy, true);
    return copy;
  });
}

void release_elements(JNIEnv* env, jarray array, void* copy, jint mode) {
  if (mode != JNI_ABORT) {
    enter(env, [&](Thread&) {
      heap::copy_primitives(bytes_of(array).data(), copy, bytes_of(array).size());
    });
  }
  if (mode != JNI_COMMIT) std::free(copy);
}

enum class Direction : uint8_t { kFromArray, kToArray };

void copy_region(JNIEnv* env, Direction direction, jarray array, jsize start, jsize count,
                 const void* buffer) {
  enter(env, [&](Thread& thread) -> Throws<void> {
    const int32_t length = heap::array_length(handle_of(array));
    if (count < 0)
      return thread.raise(Error::kArrayIndexOutOfBounds, "Length {} is negative", count);
    if (!is_in_bounds(start, count, length)) {
      return thread.raise(Error::kArrayIndexOutOfBounds,
                          "Array region {}..{} out of bounds for length {}", start,
                          int64_t{start} + count, length);
    }
    if (count == 0) return {};
    const uint32_t shift = size_log2(heap::type_of(handle_of(array)).element_kind);
    uint8_t* region = bytes_of(array).data() + (static_cast<size_t>(start) << shift);
    const size_t bytes = static_cast<size_t>(count) << shift;
    if (direction == Direction::kToArray) {
      heap::copy_primitives(region, buffer, bytes);
    } else {
      heap::copy_primitives(const_cast<void*>(buffer), region, bytes);
    }
    return {};
  });
}

void* pin_elements(JNIEnv* env, jarray array, jboolean* is_copy) {
  report_copy(is_copy, false);
  return enter(env, [&](Thread&) {
    heap::pin(handle_of(array).peek());
    return bytes_of(array).data();
  });
}

// The mode says only what happens to a copy, and there is none.
void unpin_elements(JNIEnv* env, jarray array, void* /*elements*/, jint /*mode*/) {
  enter(env, [&](Thread&) { heap::unpin(handle_of(array).peek()); });
}

template <ValueKind kKind, typename Type, typename Array>
struct ArrayFunctions {
  static Array make(JNIEnv* env, jsize length) {
    return static_cast<Array>(new_primitive_array(env, kKind, length));
  }
  static Type* copy(JNIEnv* env, Array array, jboolean* is_copy) {
    return static_cast<Type*>(copy_elements(env, array, is_copy));
  }
  static void release(JNIEnv* env, Array array, Type* elements, jint mode) {
    release_elements(env, array, elements, mode);
  }
  static void get_region(JNIEnv* env, Array array, jsize start, jsize count, Type* buffer) {
    copy_region(env, Direction::kFromArray, array, start, count, buffer);
  }
  static void set_region(JNIEnv* env, Array array, jsize start, jsize count, const Type* buffer) {
    copy_region(env, Direction::kToArray, array, start, count, buffer);
  }
};

}  // namespace

void* allocate_copy(Thread& thread, size_t bytes) {
  void* copy = std::malloc(bytes == 0 ? 1 : bytes);
  if (copy == nullptr) {
    static_cast<void>(thread.raise(Error::kOutOfMemory, "No native memory for {} bytes", bytes));
  }
  return copy;
}

void add_array_functions(FunctionTable& table) {
  table.GetArrayLength = [](JNIEnv* env, jarray array) -> jsize {
    return enter(env, [&](Thread&) { return heap::array_length(handle_of(array)); });
  };
  table.NewObjectArray = new_object_array;
  table.GetObjectArrayElement = get_element;
  table.SetObjectArrayElement = set_element;
  table.GetPrimitiveArrayCritical = pin_elements;
  table.ReleasePrimitiveArrayCritical = unpin_elements;

#define BROMO_FILL(Name, Type)                                                   \
  using Name##Functions = ArrayFunctions<ValueKind::k##Name, Type, Type##Array>; \
  table.New##Name##Array = Name##Functions::make;                                \
  table.Get##Name##ArrayElements = Name##Functions::copy;                        \
  table.Release##Name##ArrayElements = Name##Functions::release;                 \
  table.Get##Name##ArrayRegion = Name##Functions::get_region;                    \
  table.Set##Name##ArrayRegion = Name##Functions::set_region;
  BROMO_JNI_PRIMITIVES(BROMO_FILL)
#undef BROMO_FILL
}

}  // namespace bromo::jni
