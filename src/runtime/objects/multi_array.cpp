#include "runtime/objects/multi_array.h"

#include "heap/access.h"
#include "heap/allocation.h"

namespace bromo::runtime {
namespace {

Throws<Handle> allocate_nested(Thread& thread, const Class& type,
                               std::span<const int32_t> lengths) {
  const auto array = heap::allocate_array(thread, type, lengths[0]);
  if (!array || lengths.size() == 1) return array;
  for (int32_t i = 0; i < lengths[0]; ++i) {
    const HandleScope scope{thread};
    const auto element = allocate_nested(thread, *type.component, lengths.subspan(1));
    if (!element) return element.thrown();
    heap::store_element(*array, static_cast<size_t>(i), *element);
    thread.poll();
  }
  return array;
}

}  // namespace

Throws<Handle> new_multi_array(Thread& thread, const Class& array_class,
                               std::span<const int32_t> lengths) {
  // Any negative length throws, even one inside an empty dimension.
  for (const int32_t length : lengths) {
    if (length < 0) return thread.raise(Error::kNegativeArraySize, "{}", length);
  }
  return allocate_nested(thread, array_class, lengths);
}

}  // namespace bromo::runtime
