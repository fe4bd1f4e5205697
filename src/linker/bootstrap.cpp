// Loading the first classes.
#include "linker/bootstrap.h"

#include <vector>

#include "base/snapshot_section.h"
#include "code/dependencies.h"
#include "heap/heap.h"
#include "layout/objects/pinned_fields.h"
#include "linker/classes/dispatch_tables.h"
#include "linker/classes/mirrors.h"
#include "linker/loaders/boot_path.h"
#include "linker/loaders/loader_records.h"
#include "linker/loaders/modules.h"
#include "linker/loading/loading.h"
#include "linker/loading/synthetic_classes.h"
#include "linker/loading/unloading.h"
#include "linker/resolution/linking.h"
#include "linker/tables/boot_members.h"
#include "linker/tables/well_known.h"

namespace bromo::linker {

BROMO_IN_SNAPSHOT WellKnown well_known{};

namespace {

constinit BootClass soft_reference{"java/lang/ref/SoftReference"};
BootField soft_reference_clock{soft_reference, "clock"};

Class* require(Throws<Class*> type, std::string_view name) {
  if (!type || *type == nullptr) fatal("cannot load {} from the runtime image", name);
  return *type;
}

Class* load(Thread& thread, std::string_view name) {
  return require(load_class_or_null(thread, boot_loader(), name), name);
}

// Only a patch or an agent can make java.lang.Object differ.
bool is_the_usual_object_class(const Class& object) {
  constexpr uint32_t kVirtualMethods = 5;  // clone, equals, finalize, hashCode and toString.
  return object.vtable_length == kVirtualMethods;
}

// A mirror is an instance of java.lang.Class, so that class and its supertypes come first.
void load_mirror_class(Thread& thread) {
  well_known.mirror = load(thread, "java/lang/Class");
  for (Class* type = boot_loader().first_class; type != nullptr; type = type->next_in_loader) {
    if (!create_mirror(thread, *type)) fatal("the heap is too small to start");
  }
}

void create_primitives_and_arrays(Thread& thread) {
  for (uint8_t code = raw(ValueKind::kBoolean); code <= raw(ValueKind::kVoid); ++code) {
    const ValueKind kind{code};
    if (kind == ValueKind::kReference) continue;
    Class* type = require(create_primitive_class(thread, kind), keyword(kind));
    well_known.primitives[code] = type;
    if (kind != ValueKind::kVoid) require(array_class_of(thread, *type), keyword(kind));
  }
  well_known.object_array = load(thread, "[Ljava/lang/Object;");
  well_known.string_array = load(thread, "[Ljava/lang/String;");
  well_known.mirror_array = load(thread, "[Ljava/lang/Class;");
  for (Class* super : {well_known.object, well_known.cloneable, well_known.serializable}) {
    super->has_subtype = 1;
    super->concrete_subtype = Class::kMany;
  }
}

void describe_references_to_heap(Thread& thread) {
  const Class* soft = load(thread, soft_reference.name());
  heap::reference_layout = {.referent = kReferenceReferentOffset,
                            .next = kReferenceNextOffset,
                            .discovered = kReferenceDiscoveredOffset,
                            .soft_reference = soft,
                            .soft_timestamp = kSoftReferenceTimestampOffset,
                            .soft_clock = soft_reference_clock.offset()};
}

}  // namespace

Status bootstrap(Thread& thread) {
  const HandleScope scope{thread};
  open_boot_path();
  code::create_call_site_versions();
  if (well_known.object != nullptr) {  // The classes came from the snapshot.
    describe_references_to_heap(thread);
    return {};
  }

  create_boot_loader();
  create_java_base();
  well_known.object = load(thread, "java/lang/Object");
  if (!is_the_usual_object_class(*well_known.object)) {
    return Status::error("Incompatible definition of java.lang.Object");
  }
  load_mirror_class(thread);
  well_known.cloneable = load(thread, "java/lang/Cloneable");
  well_known.serializable = load(thread, "java/io/Serializable");
  well_known.string = load(thread, "java/lang/String");
  well_known.throwable = load(thread, "java/lang/Throwable");
  well_known.class_loader = load(thread, "java/lang/ClassLoader");
  create_primitives_and_arrays(thread);
  describe_references_to_heap(thread);

  for (Class* type : {well_known.mirror, well_known.string, well_known.cloneable,
                      well_known.throwable, well_known.class_loader}) {
    if (!link_class(thread, *type)) fatal("cannot link {}", type->name->text());
  }
  // Class and String have instances before they are initialised.
  announce_subtype(thread, *well_known.mirror);
  announce_subtype(thread, *well_known.string);
  return {};
}

Throws<void> adopt_system_loader(Thread& thread, Handle class_loader) {
  const auto loader = loader_of(thread, class_loader);
  if (!loader) return loader.thrown();
  set_system_loader(**loader);
  return {};
}

}  // namespace bromo::linker
