#include "api/jvmti/heap/object_graph.h"

#include <tsl/robin_set.h>

#include "api/jvmti/core/call.h"
#include "api/jvmti/inspection/classes.h"
#include "api/jvmti/inspection/stacks.h"
#include "heap/access.h"
#include "heap/roots/root_table.h"
#include "layout/code/site_description.h"
#include "layout/frames/carrier_view.h"
#include "linker/classes/mirrors.h"
#include "linker/classes/supertypes.h"
#include "linker/loaders/loaders.h"
#include "linker/resolution/resolution.h"
#include "linker/tables/library_members.h"
#include "runtime/continuations/continuations.h"
#include "runtime/monitors/monitors.h"
#include "runtime/threads/java_threads.h"
#include "runtime/threads/virtual_threads.h"
#include "threads/safepoint.h"

namespace bromo::jvmti {
namespace {

using Report = FunctionRef<void(const Edge&)>;

linker::BootField signers_field{library::class_class, "signers"};
constinit linker::BootClass continuation_class{"jdk/internal/vm/Continuation"};
linker::BootField chunk_field{continuation_class, "tail"};

jint declared_field_count(const Class& type) {
  return static_cast<jint>(std::ranges::count_if(type.fields, is_listed));
}

// The fields of all superinterfaces come first, and then those of each class from Object down.
std::vector<NumberedField> number_fields(const Class& type, bool of_statics) {
  jint index = 0;
  linker::for_each_supertype(type, [&](const Class& super) {
    index += super.is_interface() ? declared_field_count(super) : 0;
  });
  std::vector<const Class*> lineage;
  for (const Class* each = &type; each != nullptr; each = each->super)
    lineage.insert(lineage.begin(), each);
  std::vector<NumberedField> fields;
  for (const Class* holder : lineage) {
    for (const Field& field : holder->fields) {
      if (field.is_static() == of_statics && (!of_statics || holder == &type))
        fields.push_back({&field, index});
      if (is_listed(field)) ++index;
    }
  }
  return fields;
}

// --- Roots

// Finds where in a method's locals or operands the word lies, or else gives the newest scope and
// -1.
void locate_in_optimized(const Frame& frame, const Ref& word,
                         jvmtiHeapReferenceInfoStackLocal& place) {
  const SiteDescription description = SiteDescription::decode(*frame.code, *frame.site);
  const auto holds_it = [&](ValueLocation value) {
    if (value.in == ValueLocation::In::kStack)
      return frame.fp - value.payload * kSlotBytes == address_of(&word);
    return value.in == ValueLocation::In::kRegister &&
           address_of(&frame.registers->general[value.payload]) == address_of(&word);
  };
  auto end = description.values.end();
  jint depth = place.depth;
  for (uint32_t index = frame.site->scope; index != Scope::kOutermost;
       index = frame.code->scopes[index].caller, ++depth) {
    const Scope& scope = frame.code->scopes[index];
    const auto start = end - (scope.method->max_locals + scope.stack_depth);
    if (const auto found = std::find_if(start, end, holds_it); found != end) {
      place = {0,         place.thread_id,
               depth,     method_id(*scope.method),
               scope.bci, static_cast<jint>(found - start)};
      return;
    }
    end = start;
  }
}

void report_frames(const ThreadRecord& thread, Ref java_thread, Report report) {
  const jlong id = runtime::thread_id_of(java_thread);
  jint depth = 0;
  Address visited = 0;
  for (ActivationWalker each{thread}; !each.done(); each.next(), ++depth) {
    const Frame& frame = each.frame();
    if (std::exchange(visited, frame.fp) == frame.fp) continue;
    visit_references(frame, [&](Ref& word) {
      jvmtiHeapReferenceInfoStackLocal place{
          0, id, depth, method_id(each.method()), location_of(each), -1};
      if (frame.kind == FrameKind::kOptimized) {
        locate_in_optimized(frame, word, place);
      } else {
        place.slot =
            static_cast<jint>((address_of(&frame.slot(0)) - address_of(&word)) / kSlotBytes);
      }
      report({JVMTI_HEAP_REFERENCE_STACK_LOCAL, word, {}, {.stack_local = place}, java_thread});
    });
  }
}

void report_locks(const ThreadRecord& thread, Report report) {
  runtime::for_each_locked_object(
      thread, [&](Ref object) { report({JVMTI_HEAP_REFERENCE_MONITOR, object}); });
}

void report_thread(const Thread& thread, Report report) {
  report({JVMTI_HEAP_REFERENCE_THREAD, thread.carrier_thread});
  if (thread.current_thread != thread.carrier_thread)
    report({JVMTI_HEAP_REFERENCE_THREAD, thread.current_thread});
  if (has_virtual_frames(thread)) report_frames(thread, thread.current_thread, report);
  report_frames(carrier_view(thread), thread.carrier_thread, report);
  report_locks(thread, report);
  // All of a thread's handles are in one stack, so they go to its newest frame.
  const ActivationWalker top{thread};
  const jvmtiHeapReferenceInfoJniLocal place{0, runtime::thread_id_of(thread.current_thread), 0,
                                             top.done() ? nullptr : method_id(top.method())};
  for_each_handle_run(thread.first_handles, thread.handle_top, [&](std::span<Ref> run) {
    for (const Ref object : run) {
      if (object == thread.carrier_thread) continue;  // The VM holds this handle to run the thread.
      report({JVMTI_HEAP_REFERENCE_JNI_LOCAL,
              object,
              {},
              {.jni_local = place},
              thread.current_thread});
    }
  });
}

// The roots are gathered first, because callbacks set tags, which are roots too.
std::vector<Edge> find_roots() {
  std::vector<Edge> roots;
  const auto add = [&](const Edge& root) { roots.push_back(root); };
  for (heap::RootTable* table = heap::RootTable::first(); table != nullptr; table = table->next()) {
    if (table->strength() != heap::RootStrength::kStrong) continue;
    const auto kind = std::string_view{table->name()}.starts_with("JNI")
                          ? JVMTI_HEAP_REFERENCE_JNI_GLOBAL
                          : JVMTI_HEAP_REFERENCE_OTHER;
    table->visit_all([&](Ref& slot) { add({kind, slot}); });
  }
  linker::for_each_class([&](const Class& type) {
    if (type.loader->is_permanent() && !type.is_hidden)
      add({JVMTI_HEAP_REFERENCE_SYSTEM_CLASS, heap::mirror_if_alive(type)});
  });
  for (const Thread* thread = first_thread(); thread != nullptr; thread = thread->next) {
    if (!thread->carrier_thread.is_null()) report_thread(*thread, add);
  }
  return roots;
}

// --- References

void report_constants(Ref mirror, const Class& type, Report report) {
  const classfile::ConstantPool pool = type.pool();
  for (classfile::PoolIndex index{1}; index < pool.size(); ++index) {
    const uint32_t word = type.version->resolved.get()[index];
    const classfile::Tag tag = pool.tag(index);
    if (word == 0 || (tag != classfile::Tag::kClass && tag != classfile::Tag::kString)) continue;
    const Ref object = tag == classfile::Tag::kClass
                           ? heap::mirror_of(*Link<Class>::from_bits(word))
                           : linker::resolved_object(*type.version->keeper, word);
    report({JVMTI_HEAP_REFERENCE_CONSTANT_POOL,
            object,
            mirror,
            {.constant_pool = {static_cast<jint>(index)}}});
  }
}

void report_class(Ref mirror, const Class& type, Report report) {
  if (type.version == nullptr) return;
  if (type.super != nullptr && type.super->super != nullptr)
    report({JVMTI_HEAP_REFERENCE_SUPERCLASS, heap::mirror_of(*type.super), mirror});
  report({JVMTI_HEAP_REFERENCE_CLASS_LOADER, linker::loader_object(*type.loader), mirror});
  report({JVMTI_HEAP_REFERENCE_PROTECTION_DOMAIN, library::class_protection_domain.get(mirror),
          mirror});
  report({JVMTI_HEAP_REFERENCE_SIGNERS, signers_field.get(mirror), mirror});
  report_constants(mirror, type, report);
  for (const Class* each : type.interfaces)
    report({JVMTI_HEAP_REFERENCE_INTERFACE, heap::mirror_of(*each), mirror});
}

}  // namespace

const std::vector<NumberedField>& ObjectGraph::fields_in(Ref object) {
  const bool is_mirror = class_of(object).kind == ClassKind::kMirror;
  const Class& type = is_mirror ? class_from_mirror(object) : class_of(object);
  const auto [entry, is_new] = (is_mirror ? static_fields_ : instance_fields_).try_emplace(&type);
  if (is_new && type.version != nullptr) entry->second = number_fields(type, is_mirror);
  return entry->second;
}

// The frames stand for the arrays in which they are kept.
void ObjectGraph::report_frozen_frames(Ref virtual_thread, Report report) {
  const Ref continuation = runtime::continuation_of(virtual_thread);
  const auto copy = continuation.is_null() ? nullptr : runtime::copy_frozen_stack(continuation);
  if (copy == nullptr) return;
  reported_chunks_.insert(chunk_field.get(continuation).bits());
  report_frames(copy->thread(), virtual_thread, report);
  report_locks(copy->thread(), report);
}

void ObjectGraph::report_references(Ref object, Report report) {
  const Class& type = class_of(object);
  if (type.kind == ClassKind::kMirror) {
    report_class(object, class_from_mirror(object), report);
  } else {
    report({JVMTI_HEAP_REFERENCE_CLASS, heap::mirror_of(type), object});
  }
  for (jint i = 0; type.kind == ClassKind::kReferenceArray && i < object.array_length(); ++i) {
    report({JVMTI_HEAP_REFERENCE_ARRAY_ELEMENT,
            heap::load_element(object, i),
            object,
            {.array = {i}}});
  }
  for (const auto [field, index] : fields_in(object)) {
    if (field->kind != ValueKind::kReference) continue;
    const Ref value = heap::load_reference(object, field->offset);
    if (field->is_injected && reported_chunks_.contains(object.bits())) continue;
    // What the VM hangs from an object, such as a continuation's frames, has no number.
    report(!is_listed(*field) ? Edge{JVMTI_HEAP_REFERENCE_OTHER, value}
                              : Edge{field->is_static() ? JVMTI_HEAP_REFERENCE_STATIC_FIELD
                                                        : JVMTI_HEAP_REFERENCE_FIELD,
                                     value,
                                     object,
                                     {.field = {index}}});
  }
}

void ObjectGraph::walk(Ref start, FunctionRef<Next(const Edge&)> on_edge,
                       FunctionRef<bool(Ref)> on_object) {
  tsl::robin_set<uint32_t> seen;
  std::vector<Ref> unvisited;
  bool is_aborted = false;
  const auto follow = [&](Ref object) {
    // The multiplier is odd, so it spreads neighbours over the table without merging any.
    if (seen.insert(std::rotl(object.bits() * 0x9E3779B1U, 16)).second) unvisited.push_back(object);
  };
  const auto report = [&](const Edge& edge) {
    if (is_aborted || edge.object.is_null()) return;
    const Next next = on_edge(edge);
    is_aborted = next == Next::kAbort;
    if (next == Next::kFollow) follow(edge.object);
  };

  if (start.is_null()) {
    std::ranges::for_each(find_roots(), report);
  } else {
    follow(start);
  }
  while (!is_aborted && !unvisited.empty()) {
    const Ref object = unvisited.back();
    unvisited.pop_back();
    if (start.is_null() && runtime::is_virtual_thread(object)) report_frozen_frames(object, report);
    report_references(object, report);
    is_aborted = is_aborted || !on_object(object);
  }
}

}  // namespace bromo::jvmti
