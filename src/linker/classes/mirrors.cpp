// Making mirrors, and growing their arrays of constants.
#include "linker/classes/mirrors.h"

#include <algorithm>

#include "heap/access.h"
#include "heap/allocation.h"
#include "linker/classes/field_layout.h"
#include "linker/classes/members.h"
#include "linker/loaders/loaders.h"
#include "linker/loaders/modules.h"
#include "linker/tables/library_members.h"
#include "linker/tables/linkage.h"
#include "linker/tables/well_known.h"

namespace bromo::linker {
namespace {

BootField mirror_loader{library::class_class, "classLoader"};
BootField mirror_component{library::class_class, "componentType"};
BootField mirror_modifiers{library::class_class, "modifiers"};
BootField mirror_is_primitive{library::class_class, "primitive"};
BootField mirror_class_data{library::class_class, "classData"};

constinit Mutex constants_mutex;

Ref constants_of(const Class& type) {
  return heap::load_reference(heap::mirror_of(type), kMirrorConstantsOffset);
}

int32_t capacity_of(Ref constants) { return constants.is_null() ? 0 : constants.array_length(); }

// Readers of the old array still find in it every index that they know of.
void adopt_if_larger(const Class& type, Ref grown) {
  const Ref old = constants_of(type);
  if (capacity_of(old) >= capacity_of(grown)) return;
  if (!old.is_null()) heap::copy_elements(old, 0, grown, 0, static_cast<size_t>(capacity_of(old)));
  heap::store_reference(type.mirror, kMirrorConstantsOffset, grown);
}

}  // namespace

Throws<Handle> create_mirror(Thread& thread, Class& type, Handle protection_domain,
                             Handle class_data) {
  lay_out_statics(type, well_known.mirror->fields_end);
  const auto mirror = heap::allocate_mirror(thread, *well_known.mirror, type);
  if (!mirror) return mirror;

  const NoSafepoint no_safepoint{thread};
  const Ref object = mirror->ref(no_safepoint);
  mirror_modifiers.at<uint16_t>(object) = class_modifiers(type);
  mirror_is_primitive.at<bool>(object) = type.is_primitive();
  mirror_loader.set(object, loader_object(*type.loader));
  library::class_protection_domain.set(*mirror, protection_domain);
  mirror_class_data.set(*mirror, class_data);
  if (type.is_array()) mirror_component.set(object, type.component->mirror);
  set_mirror_module(type);
  return mirror;
}

Throws<uint32_t> add_constant(Thread& thread, Class& type, Handle object) {
  const HandleScope scope{thread};
  Handle grown;
  while (true) {
    int32_t capacity = 0;
    {
      const MutexLock lock{constants_mutex};
      adopt_if_larger(type, grown.peek());
      capacity = capacity_of(constants_of(type));
      uint32_t& count = type.constant_count;
      if (count + 1 < static_cast<uint32_t>(capacity)) {
        heap::store_element(constants_of(type), ++count, object);
        return count;
      }
    }
    const auto array =
        heap::allocate_array(thread, *well_known.object_array, std::max(6, capacity * 2));
    if (!array) return array.thrown();
    grown = *array;
  }
}

void set_spare_constant(const Class& type, Ref object) {
  heap::store_element(constants_of(type), 0, object);
}

Ref resolved_object(const Class& from, uint32_t constant_index) {
  return heap::load_element(constants_of(from), constant_index);
}

}  // namespace bromo::linker
