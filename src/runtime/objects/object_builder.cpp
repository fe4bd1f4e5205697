#include "runtime/objects/object_builder.h"

#include "heap/access.h"
#include "heap/allocation.h"
#include "linker/tables/strings.h"
#include "linker/tables/well_known.h"

namespace bromo::runtime {

Throws<Handle> build_array(Thread& thread, Throws<Handle> array,
                           FunctionRef<Throws<Handle>(uint32_t)> make) {
  if (!array) return array;
  for (int32_t i = 0; i < heap::array_length(*array); ++i) {
    const HandleScope scope{thread};
    const auto element = make(i);
    if (!element) return element;
    heap::store_element(*array, i, *element);
  }
  return array;
}

Throws<Handle> new_class_array(Thread& thread, std::span<const Link<Class>> classes) {
  const auto length = static_cast<int32_t>(classes.size());
  return build_array(
      thread, heap::allocate_array(thread, *linker::well_known.mirror_array, length),
      [&](uint32_t i) -> Throws<Handle> { return thread.handle(classes[i]->mirror); });
}

Throws<Handle> new_string_array(Thread& thread, std::span<const std::string_view> texts) {
  const auto length = static_cast<int32_t>(texts.size());
  return build_array(thread, heap::allocate_array(thread, *linker::well_known.string_array, length),
                     [&](uint32_t i) { return linker::new_string(thread, texts[i]); });
}

}  // namespace bromo::runtime
