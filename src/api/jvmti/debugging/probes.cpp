#include "api/jvmti/debugging/probes.h"

#include <unordered_map>

#include "api/jvmti/core/call.h"
#include "api/jvmti/core/events.h"
#include "api/jvmti/core/held_value.h"
#include "api/jvmti/core/hooks.h"
#include "api/jvmti/core/interpreting.h"
#include "api/jvmti/debugging/execution_events.h"
#include "api/jvmti/inspection/classes.h"
#include "api/jvmti/inspection/stacks.h"
#include "baseline/baseline.h"
#include "classfile/bytecode_stream.h"
#include "code/installer.h"
#include "heap/access.h"
#include "layout/metadata/metadata_arena.h"
#include "linker/resolution/resolution.h"
#include "threads/safepoint.h"

namespace bromo {

// The bytes that Method::probes points to follow this struct. An arena frees nothing, so a method
// that has lost its last probe finds the same bytes here for its next.
struct ProbeMarks {
  Link<ProbeMarks> next;
  Link<const Method> method;

  uint8_t* bytes() { return at_address<uint8_t>(address_of(this + 1)); }
};

}  // namespace bromo

namespace bromo::jvmti {
namespace {

using classfile::Instruction;
using classfile::Opcode;
using Callbacks = jvmtiEventCallbacks;

// Each probe keeps its class loaded.
struct Breakpoint {
  const Environment* env;
  Bci bci;
  HeldValue mirror;
};

struct Watch {
  const Environment* env;
  const Field* field;
  bool is_of_writes;
  HeldValue mirror;
};

// The probes change only while the world is stopped.
struct Probes {
  std::unordered_multimap<const Method*, Breakpoint> breakpoints;  // By the original method.
  std::vector<Watch> watches;
};

Probes& probes() {
  static auto* const instance = new Probes;
  return *instance;
}

// Breakpoints apply to each version of a method that is equivalent to the newest.
auto breakpoints_in(Method& method) {
  const auto [first, last] =
      probes().breakpoints.equal_range(method.is_obsolete ? nullptr : &method.original());
  return std::ranges::subrange{first, last};
}

auto find_breakpoint(const Environment& env, Method& method, Bci bci) {
  const auto candidates = breakpoints_in(method);
  const auto found = std::ranges::find_if(candidates, [&](const auto& entry) {
    return entry.second.env == &env && entry.second.bci == bci;
  });
  return found == candidates.end() ? probes().breakpoints.end() : found;
}

auto find_watch(const Environment& env, const Field& field, bool is_of_writes) {
  return std::ranges::find_if(probes().watches, [&](const Watch& each) {
    return each.env == &env && each.field == &field && each.is_of_writes == is_of_writes;
  });
}

bool is_write(Opcode opcode) { return opcode == Opcode::kPutfield || opcode == Opcode::kPutstatic; }

// Matches by name alone, since the instruction may not be resolved yet.
bool may_be_watched(const Method& method, Instruction instruction) {
  if (!is_field_access(instruction.opcode()) || probes().watches.empty()) return false;
  const classfile::MemberRef member = method.pool().member_ref(instruction.pool_index());
  return std::ranges::any_of(probes().watches, [&](const Watch& each) {
    return each.is_of_writes == is_write(instruction.opcode()) &&
           each.field->name->text() == member.name &&
           each.field->descriptor->text() == member.descriptor;
  });
}

std::vector<Bci> probed_instructions(Method& method) {
  std::vector<Bci> marks;
  if (method.bytecode == nullptr) return marks;
  for (const auto& [original, breakpoint] : breakpoints_in(method)) marks.push_back(breakpoint.bci);
  if (probes().watches.empty()) return marks;
  for (const Instruction instruction : classfile::BytecodeStream{method.code().bytecode}) {
    if (may_be_watched(method, instruction)) marks.push_back(instruction.bci());
  }
  return marks;
}

// The methods for whose marks the metadata space has no room share these marks. A needless mark
// costs only time.
constinit Link<uint8_t> spare_marks;

uint8_t* storage_for_marks(const Method& method) {
  Link<ProbeMarks>& first = method.version->probe_marks;
  for (ProbeMarks* marks = first; marks != nullptr; marks = marks->next) {
    if (marks->method == &method) return marks->bytes();
  }
  void* memory = method.keeper().arena->allocate(sizeof(ProbeMarks) + method.bytecode_length);
  if (memory == nullptr) return spare_marks;
  first = new (memory) ProbeMarks{first, &method};
  return first->bytes();
}

void set_marks(Method& method, const std::vector<Bci>& marks) {
  if (method.probes == nullptr) method.probes = storage_for_marks(method);
  if (method.probes != spare_marks) std::fill_n(method.probes.get(), method.bytecode_length, 0);
  for (const Bci bci : marks) method.probes.get()[bci] = 1;
}

// Returns whether the method had no marks before, and has some now.
bool update_marks(Method& method) {
  const std::vector<Bci> marks = probed_instructions(method);
  const bool had_marks = method.probes != nullptr;
  if (marks.empty() && !had_marks) return false;
  if (marks.empty()) {
    method.probes = {};
  } else {
    set_marks(method, marks);
  }
  code::refresh_entry(method);
  return !had_marks;
}

// Returns whether any version has its first marks.
bool update_versions(Method& original) {
  bool has_new_marks = false;
  for (Method* each = &original.current(); each != nullptr; each = each->predecessor)
    has_new_marks |= update_marks(*each);
  return has_new_marks;
}

void interpret_marked_methods(Thread& self, const Class& type) {
  baseline::observe_instructions();
  invalidate_code_of(type);
  for (const Thread* thread = first_thread(); thread != nullptr; thread = thread->next) {
    interpret_frames(self, *thread, [](const Frame& frame) {
      return frame.kind == FrameKind::kTemplate && frame.header().method->probes != nullptr;
    });
  }
}

void update_marks(Thread& self, const Class& type) {
  bool has_new_marks = false;
  for_each_original_method(type, [&](Method& each) { has_new_marks |= update_versions(each); });
  if (has_new_marks) interpret_marked_methods(self, type);
}

void update_all_marks(Thread& self) {
  const HandleScope handles{self};
  for (const Handle mirror : loaded_classes(self)) update_marks(self, heap::class_from(mirror));
}

// `value` is void for a read.
void post_field_event(Thread& thread, Field& field, Handle object, JavaValue value) {
  const ActivationWalker top{thread};
  if (top.done()) return;
  const bool writes = value.kind() != ValueKind::kVoid;
  const auto is_watching = [&](const Environment& env) {
    return find_watch(env, field, writes) != probes().watches.end();
  };
  const jmethodID method = method_id(top.method());
  const jlocation location = top.bci();
  const Handle holder = heap::mirror_of(thread, *field.holder);
  if (field.is_static()) object = {};
  if (writes) {
    post_if(thread, &Callbacks::FieldModification, is_watching, method, location, holder, object,
            field_id(field), descriptor_letter(field.kind), to_jvalue(value));
  } else {
    post_if(thread, &Callbacks::FieldAccess, is_watching, method, location, holder, object,
            field_id(field));
  }
}

void post_field_access(Thread& thread, Method& method, Instruction instruction,
                       const uint64_t* top_operand) {
  const auto resolved =
      linker::resolve_field(thread, method, instruction.opcode(), instruction.pool_index());
  if (!resolved) return;
  Field& field = *resolved->field;
  const uint32_t value_slots = is_write(instruction.opcode()) ? slot_count(field.kind) : 0;
  const JavaValue value = value_slots == 0
                              ? JavaValue{}
                              : value_of_bits(thread, field.kind, top_operand[value_slots - 1]);
  const Handle object =
      field.is_static()
          ? Handle{}
          : value_of_bits(thread, ValueKind::kReference, top_operand[value_slots]).as_handle();
  if (field.is_static() || !object.is_null()) post_field_event(thread, field, object, value);
}

template <bool kSet>
jvmtiError change_breakpoint(Call& call, Method& method, jlocation location) {
  // A breakpoint inside an instruction is never reached.
  if (method.is_obsolete || location < 0 || location >= method.bytecode_length)
    return JVMTI_ERROR_INVALID_LOCATION;
  const auto bci = static_cast<Bci>(location);
  const Handle mirror = heap::mirror_of(call.thread(), *method.holder);
  jvmtiError error = JVMTI_ERROR_NONE;
  reconfigure(&call.thread(), [&] {
    const auto found = find_breakpoint(call.env, method, bci);
    if ((found != probes().breakpoints.end()) == kSet) {
      error = kSet ? JVMTI_ERROR_DUPLICATE : JVMTI_ERROR_NOT_FOUND;
    } else if (method.is_obsolete) {  // It may have been redefined since the check above.
      error = JVMTI_ERROR_INVALID_LOCATION;
    } else if (kSet) {
      probes().breakpoints.emplace(&method.original(),
                                   Breakpoint{&call.env, bci, HeldValue{mirror.peek()}});
    } else {
      probes().breakpoints.erase(found);
    }
    if (update_versions(method.original())) interpret_marked_methods(call.thread(), *method.holder);
  });
  return error;
}

template <bool kSet, bool kOfWrites>
jvmtiError change_watch(Call& call, Class& type, Field& field) {
  if (!type.is_subtype_of(*field.holder)) return JVMTI_ERROR_INVALID_FIELDID;
  jvmtiError error = JVMTI_ERROR_NONE;
  reconfigure(&call.thread(), [&] {
    const auto found = find_watch(call.env, field, kOfWrites);
    if ((found != probes().watches.end()) == kSet) {
      error = kSet ? JVMTI_ERROR_DUPLICATE : JVMTI_ERROR_NOT_FOUND;
    } else if (kSet) {
      probes().watches.push_back(
          {&call.env, &field, kOfWrites, HeldValue{heap::mirror_of(*field.holder)}});
    } else {
      probes().watches.erase(found);
    }
    update_all_marks(call.thread());
  });
  return error;
}

}  // namespace

void reserve_spare_marks() {
  constexpr size_t kLongestBytecode = UINT16_MAX;
  spare_marks = at_address<uint8_t>(allocate_block(Space::kMetadata, kLongestBytecode));
  if (spare_marks == nullptr) exit_for_lack_of_memory("breakpoints");
}

void post_probes(Thread& thread, Method& method, Bci bci, const uint64_t* top_operand) {
  if (method.probes == nullptr || method.probes.get()[bci] == 0) return;
  const auto has_breakpoint = [&](const Environment& env) {
    return find_breakpoint(env, method, bci) != probes().breakpoints.end();
  };
  post_if(thread, &Callbacks::Breakpoint, has_breakpoint, method_id(method), jlocation{bci});
  const Instruction instruction{method.code().bytecode, bci};
  if (may_be_watched(method, instruction))
    post_field_access(thread, method, instruction, top_operand);
}

void on_jni_field_access(Thread& thread, Field& field, Handle object, const void* value) {
  if (probes().watches.empty()) return;
  JavaValue new_value;
  if (value != nullptr && field.kind == ValueKind::kReference) {
    new_value = jni::handle_of(*static_cast<const jobject*>(value));
  } else if (value != nullptr) {
    uint64_t bits = 0;
    std::memcpy(&bits, value, size_in_bytes(field.kind));
    new_value = JavaValue::from_bits(field.kind, bits);
  }
  post_field_event(thread, field, object, new_value);
}

void probe_new_class(Thread& thread, Class& type) {
  const auto needs_marks = [](Method& method) { return !probed_instructions(method).empty(); };
  if (probes().watches.empty() || std::ranges::none_of(type.methods, needs_marks)) return;
  reconfigure(&thread, [&] { update_marks(thread, type); });
}

void remove_probes_of(Thread& self, const Environment& env) {
  const auto is_own = [&](const auto& probe) { return probe.env == &env; };
  const size_t removed =
      std::erase_if(probes().breakpoints, [&](const auto& entry) { return is_own(entry.second); }) +
      std::erase_if(probes().watches, is_own);
  if (removed != 0) update_all_marks(self);
}

void probe_redefined_class(Thread& self, Class& type) {
  for_each_original_method(type, [](const Method& each) { probes().breakpoints.erase(&each); });
  update_marks(self, type);
}

void add_probe_functions(FunctionTable& table) {
  constexpr During kLive = During::kLive;
  offer<change_breakpoint<true>, kLive, Can::kSetBreakpoints>(table.SetBreakpoint);
  offer<change_breakpoint<false>, kLive, Can::kSetBreakpoints>(table.ClearBreakpoint);
  offer<change_watch<true, false>, kLive, Can::kWatchReads>(table.SetFieldAccessWatch);
  offer<change_watch<false, false>, kLive, Can::kWatchReads>(table.ClearFieldAccessWatch);
  offer<change_watch<true, true>, kLive, Can::kWatchWrites>(table.SetFieldModificationWatch);
  offer<change_watch<false, true>, kLive, Can::kWatchWrites>(table.ClearFieldModificationWatch);
}

}  // namespace bromo::jvmti
