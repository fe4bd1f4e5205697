// The roots and references of the heap, as JVMTI names and numbers them. The world is stopped.
#pragma once

#include <jvmti.h>
#include <unordered_map>
#include <unordered_set>
#include <vector>

#include "base/function_ref.h"
#include "layout/metadata/class.h"
#include "threads/thread.h"

namespace bromo::jvmti {

struct Edge {
  jvmtiHeapReferenceKind kind;
  Ref object;
  Ref referrer{};  // Null for a root.
  // Only for the kinds that have reference info. It lacks the thread's tag, which depends on who
  // asks.
  jvmtiHeapReferenceInfo info{};
  Ref java_thread{};

  bool has_index() const {
    return kind == JVMTI_HEAP_REFERENCE_FIELD || kind == JVMTI_HEAP_REFERENCE_STATIC_FIELD ||
           kind == JVMTI_HEAP_REFERENCE_ARRAY_ELEMENT || kind == JVMTI_HEAP_REFERENCE_CONSTANT_POOL;
  }
};

enum class Next : uint8_t { kPassOver, kFollow, kAbort };

struct NumberedField {
  const Field* field;
  jint index;
};

class ObjectGraph : Immovable {
 public:
  // The fields whose values the object holds. For a mirror, those are its class's statics.
  const std::vector<NumberedField>& fields_in(Ref object);

  // Reports the references of each object that `on_edge` follows, once, and then calls `on_object`,
  // which returns false to abort. Starts from the roots if `start` is null.
  void walk(Ref start, FunctionRef<Next(const Edge&)> on_edge, FunctionRef<bool(Ref)> on_object);

 private:
  using Report = FunctionRef<void(const Edge&)>;

  void report_frozen_frames(Ref virtual_thread, Report report);
  void report_references(Ref object, Report report);

  std::unordered_map<const Class*, std::vector<NumberedField>> instance_fields_;
  std::unordered_map<const Class*, std::vector<NumberedField>> static_fields_;
  std::unordered_set<uint32_t> reported_chunks_;  // The bits of the chunks' references.
};

}  // namespace bromo::jvmti
