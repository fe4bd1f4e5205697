// The functions that show an agent every object, or every reference. Their callbacks run while the
// world is stopped.

#include "api/jvmti/core/call.h"
#include "api/jvmti/core/tags.h"
#include "api/jvmti/heap/object_graph.h"
#include "heap/access.h"
#include "heap/heap.h"
#include "layout/objects/pinned_fields.h"
#include "linker/tables/strings.h"
#include "linker/tables/well_known.h"
#include "threads/safepoint.h"

namespace bromo::jvmti {
namespace {

// Lends a callback an object's tag, and stores the tag back if the callback changes it.
class LentTag : Immovable {
 public:
  LentTag(TagTable& tags, Ref object)
      : tags_{tags}, object_{object}, old_{tags.get(object)}, value_{old_} {}
  ~LentTag() {
    if (value_ != old_) tags_.set(object_, value_);
  }

  jlong* pointer() { return &value_; }

 private:
  TagTable& tags_;
  Ref object_;
  jlong old_;
  jlong value_;
};

class Walk : Immovable {
 public:
  Walk(Call& call, const void* user_data)
      : tags{*call.env.tags},
        data{const_cast<void*>(user_data)},
        stop_{call.thread(), "heap walk"} {
    heap::finish_concurrent_work(call.thread());
  }

  jlong class_tag(Ref object) const {
    return object.is_null() ? 0 : tags.get(heap::mirror_of(class_of(object)));
  }

  TagTable& tags;
  void* data;
  ObjectGraph graph;

 private:
  WorldStop stop_;
};

jint length_of(Ref object) { return class_of(object).is_array() ? object.array_length() : -1; }

bool aborts(jint control) { return (control & JVMTI_VISIT_ABORT) != 0; }

// --- With jvmtiHeapCallbacks

class FilteredWalk : public Walk {
 public:
  FilteredWalk(Call& call, jint filter, const Class* only, const jvmtiHeapCallbacks& callbacks,
               const void* user_data)
      : Walk{call, user_data}, filter_{filter}, only_{only}, callbacks_{callbacks} {}

  // Returns false to abort.
  bool report_object(Ref object) {
    if (callbacks_.heap_iteration_callback != nullptr && passes(object)) {
      LentTag tag{tags, object};
      if (aborts(callbacks_.heap_iteration_callback(class_tag(object), reported_size(object),
                                                    tag.pointer(), length_of(object), data)))
        return false;
    }
    return report_values(object);
  }

  bool report_values(Ref object) {
    return !passes(object) ||
           (report_fields(object) && report_elements(object) && report_text(object));
  }

  Next report_edge(Edge edge) {
    if (callbacks_.heap_reference_callback == nullptr || !passes(edge.object)) return Next::kFollow;
    // The two kinds that have a thread both start with its tag.
    if (!edge.java_thread.is_null()) edge.info.stack_local.thread_tag = tags.get(edge.java_thread);
    const bool has_info = !edge.java_thread.is_null() || edge.has_index();
    LentTag tag{tags, edge.object};
    LentTag referrer_tag{tags, edge.referrer};
    jlong* referrer = edge.referrer == edge.object ? tag.pointer() : referrer_tag.pointer();
    const jint control = callbacks_.heap_reference_callback(
        edge.kind, has_info ? &edge.info : nullptr, class_tag(edge.object),
        class_tag(edge.referrer), reported_size(edge.object), tag.pointer(),
        edge.referrer.is_null() ? nullptr : referrer, length_of(edge.object), data);
    if (aborts(control)) return Next::kAbort;
    return (control & JVMTI_VISIT_OBJECTS) != 0 ? Next::kFollow : Next::kPassOver;
  }

 private:
  static jvmtiPrimitiveType type_code(ValueKind kind) {
    return static_cast<jvmtiPrimitiveType>(descriptor_letter(kind));
  }

  bool passes(Ref object) const {
    if (only_ != nullptr && &class_of(object) != only_) return false;
    if (filter_ == 0) return true;
    const jint properties =
        (tags.get(object) != 0 ? JVMTI_HEAP_FILTER_TAGGED : JVMTI_HEAP_FILTER_UNTAGGED) |
        (class_tag(object) != 0 ? JVMTI_HEAP_FILTER_CLASS_TAGGED
                                : JVMTI_HEAP_FILTER_CLASS_UNTAGGED);
    return (properties & filter_) == 0;
  }

  bool report_fields(Ref object) {
    if (callbacks_.primitive_field_callback == nullptr) return true;
    return std::ranges::none_of(graph.fields_in(object), [&](const NumberedField& each) {
      const Field& field = *each.field;
      if (field.kind == ValueKind::kReference || field.is_injected) return false;
      const jvmtiHeapReferenceInfo info{.field = {each.index}};
      LentTag tag{tags, object};
      return aborts(callbacks_.primitive_field_callback(
          field.is_static() ? JVMTI_HEAP_REFERENCE_STATIC_FIELD : JVMTI_HEAP_REFERENCE_FIELD, &info,
          class_tag(object), tag.pointer(),
          std::bit_cast<jvalue>(heap::load_bits(object, field.offset, field.kind)),
          type_code(field.kind), data));
    });
  }

  bool report_elements(Ref object) {
    const Class& type = class_of(object);
    if (callbacks_.array_primitive_value_callback == nullptr ||
        type.kind != ClassKind::kPrimitiveArray)
      return true;
    LentTag tag{tags, object};
    return !aborts(callbacks_.array_primitive_value_callback(
        class_tag(object), reported_size(object), tag.pointer(), object.array_length(),
        type_code(type.element_kind), heap::elements<uint8_t>(object).data(), data));
  }

  bool report_text(Ref object) {
    if (callbacks_.string_primitive_value_callback == nullptr ||
        &class_of(object) != linker::well_known.string)
      return true;
    if (heap::load_reference(object, kStringValueOffset).is_null())
      return true;  // The string is still being constructed.
    const std::u16string text = linker::string_to_utf16(object);
    LentTag tag{tags, object};
    return !aborts(callbacks_.string_primitive_value_callback(
        class_tag(object), reported_size(object), tag.pointer(),
        reinterpret_cast<const jchar*>(text.data()), static_cast<jint>(text.size()), data));
  }

  jint filter_;
  const Class* only_;
  const jvmtiHeapCallbacks& callbacks_;
};

// `visit` returns false to abort.
void for_each_object_until(FunctionRef<bool(Ref)> visit) {
  bool goes_on = true;
  heap::for_each_object([&](Ref object) { goes_on = goes_on && visit(object); });
}

jvmtiError iterate_through_heap(Call& call, jint filter, const Class* only,
                                const jvmtiHeapCallbacks& callbacks, const void* data) {
  FilteredWalk walk{call, filter, only, callbacks, data};
  for_each_object_until([&](Ref object) { return walk.report_object(object); });
  return JVMTI_ERROR_NONE;
}

jvmtiError follow_references(Call& call, jint filter, const Class* only, Handle start,
                             const jvmtiHeapCallbacks& callbacks, const void* data) {
  FilteredWalk walk{call, filter, only, callbacks, data};
  walk.graph.walk(
      start.peek(), [&](const Edge& edge) { return walk.report_edge(edge); },
      [&](Ref object) { return walk.report_values(object); });
  return JVMTI_ERROR_NONE;
}

// --- The functions of JVMTI 1.0

jvmtiError iterate_instances(Call& call, const Class& type, jint filter,
                             jvmtiHeapObjectCallback callback, const void* data) {
  if (callback == nullptr) return JVMTI_ERROR_NULL_POINTER;
  if (filter < JVMTI_HEAP_OBJECT_TAGGED || filter > JVMTI_HEAP_OBJECT_EITHER)
    return JVMTI_ERROR_ILLEGAL_ARGUMENT;
  const Walk walk{call, data};
  for_each_object_until([&](Ref object) {
    if (!heap::is_instance(object, type)) return true;
    LentTag tag{walk.tags, object};
    if ((filter & (*tag.pointer() != 0 ? JVMTI_HEAP_OBJECT_TAGGED : JVMTI_HEAP_OBJECT_UNTAGGED)) ==
        0)
      return true;
    return callback(walk.class_tag(object), reported_size(object), tag.pointer(), walk.data) !=
           JVMTI_ITERATION_ABORT;
  });
  return JVMTI_ERROR_NONE;
}

jvmtiError iterate_over_heap(Call& call, jint filter, jvmtiHeapObjectCallback callback,
                             const void* data) {
  return iterate_instances(call, *linker::well_known.object, filter, callback, data);
}

jvmtiError iterate_over_instances(Call& call, Class& type, jint filter,
                                  jvmtiHeapObjectCallback callback, const void* data) {
  return iterate_instances(call, type, filter, callback, data);
}

struct OldCallbacks {
  jvmtiHeapRootCallback root;
  jvmtiStackReferenceCallback stack;
  jvmtiObjectReferenceCallback reference;
};

jvmtiIterationControl report_old_style(const Walk& walk, const OldCallbacks& callbacks,
                                       const Edge& edge) {
  LentTag tag{walk.tags, edge.object};
  const jlong class_tag = walk.class_tag(edge.object);
  const jlong size = reported_size(edge.object);
  if (!edge.referrer.is_null()) {
    if (callbacks.reference == nullptr) return JVMTI_ITERATION_IGNORE;

    // The old interface has no kind for a superclass. The other kinds have kept their numbers.
    const auto kind = edge.kind == JVMTI_HEAP_REFERENCE_SUPERCLASS
                          ? JVMTI_REFERENCE_CLASS
                          : static_cast<jvmtiObjectReferenceKind>(edge.kind);
    return callbacks.reference(kind, class_tag, size, tag.pointer(), walk.tags.get(edge.referrer),
                               edge.has_index() ? edge.info.field.index : -1, walk.data);
  }
  const auto kind = static_cast<jvmtiHeapRootKind>(edge.kind - JVMTI_HEAP_REFERENCE_JNI_GLOBAL +
                                                   JVMTI_HEAP_ROOT_JNI_GLOBAL);
  if (edge.java_thread.is_null()) {
    return callbacks.root == nullptr
               ? JVMTI_ITERATION_CONTINUE
               : callbacks.root(kind, class_tag, size, tag.pointer(), walk.data);
  }
  if (callbacks.stack == nullptr) return JVMTI_ITERATION_CONTINUE;
  const jvmtiHeapReferenceInfoStackLocal& place = edge.info.stack_local;
  return callbacks.stack(kind, class_tag, size, tag.pointer(), walk.tags.get(edge.java_thread),
                         place.depth, place.method,
                         kind == JVMTI_HEAP_ROOT_STACK_LOCAL ? place.slot : -1, walk.data);
}

jvmtiError walk_old_style(Call& call, Handle start, const OldCallbacks& callbacks,
                          const void* data) {
  Walk walk{call, data};
  const auto on_edge = [&](const Edge& edge) {
    const jvmtiIterationControl control = report_old_style(walk, callbacks, edge);
    if (control == JVMTI_ITERATION_ABORT) return Next::kAbort;
    return control == JVMTI_ITERATION_CONTINUE ? Next::kFollow : Next::kPassOver;
  };
  walk.graph.walk(start.peek(), on_edge, [](Ref) { return true; });
  return JVMTI_ERROR_NONE;
}

jvmtiError iterate_reachable(Call& call, jvmtiHeapRootCallback root,
                             jvmtiStackReferenceCallback stack,
                             jvmtiObjectReferenceCallback reference, const void* data) {
  return walk_old_style(call, {}, {root, stack, reference}, data);
}

jvmtiError iterate_reachable_from(Call& call, Object start, jvmtiObjectReferenceCallback reference,
                                  const void* data) {
  return reference == nullptr ? JVMTI_ERROR_NULL_POINTER
                              : walk_old_style(call, start, {nullptr, nullptr, reference}, data);
}

}  // namespace

template <>
struct Argument<const Class*> {
  static jvmtiError check(jclass mirror) {
    return mirror == nullptr ? JVMTI_ERROR_NONE : Argument<Class&>::check(mirror);
  }
  static const Class* convert(jclass mirror) {
    return mirror == nullptr ? nullptr : &Argument<Class&>::convert(mirror);
  }
};

void add_heap_functions(FunctionTable& table) {
  constexpr During kLive = During::kLive;
  offer<iterate_through_heap, kLive, Can::kTagObjects>(table.IterateThroughHeap);
  offer<follow_references, kLive, Can::kTagObjects>(table.FollowReferences);
  offer<iterate_over_heap, kLive, Can::kTagObjects>(table.IterateOverHeap);
  offer<iterate_over_instances, kLive, Can::kTagObjects>(table.IterateOverInstancesOfClass);
  offer<iterate_reachable, kLive, Can::kTagObjects>(table.IterateOverReachableObjects);
  offer<iterate_reachable_from, kLive, Can::kTagObjects>(
      table.IterateOverObjectsReachableFromObject);
}

}  // namespace bromo::jvmti
