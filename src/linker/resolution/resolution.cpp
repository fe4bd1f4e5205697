// Resolving classes, fields and calls for the instructions that name them.
//
// The functions that take a `Thread*` serve compilers too; see MemberResolver for the convention.
#include "linker/resolution/resolution.h"

#include "classfile/descriptor.h"
#include "classfile/version.h"
#include "linker/classes/field_writes.h"
#include "linker/classes/members.h"
#include "linker/loaders/access.h"
#include "linker/loading/loading.h"
#include "linker/resolution/dynamic_linking.h"
#include "linker/resolution/linking.h"
#include "linker/resolution/member_resolver.h"
#include "linker/resolution/resolution_outcome.h"
#include "linker/tables/linkage.h"
#include "linker/tables/metadata_room.h"
#include "threads/recorder_hooks.h"

namespace bromo::linker {
namespace {

template <typename T>
T* resolved_record(const ClassVersion& from, PoolIndex index) {
  return Link<T>::from_bits(load_acquire(resolved_word(from, index)));
}

// Returns null on failure. Collects to make room only if there is a thread.
template <typename Allocate>
auto allocate_for(Thread* thread, Allocate allocate) {
  auto* allocated = allocate();
  if (allocated == nullptr && thread != nullptr) {
    take_metadata(*thread, [&] { return (allocated = allocate()) != nullptr; }).value_or_default();
  }
  return allocated;
}

// Racing threads make equal records, and the first is kept.
template <typename T>
T* publish_record(Thread* thread, ClassVersion& from, PoolIndex index, const T& contents) {
  T* record = allocate_for(thread, [&] { return from.keeper->arena->make<T>(); });
  if (record == nullptr) return nullptr;
  *record = contents;
  const uint32_t earlier =
      compare_and_exchange(resolved_word(from, index), 0, Link<T>{record}.bits());
  return earlier == 0 ? record : Link<T>::from_bits(earlier).get();
}

// The query's class is null on failure.
MemberQuery query_for(Thread* thread, ClassVersion& from, PoolIndex index) {
  const classfile::MemberRef ref = from.pool().member_ref(index);
  Class* named = thread != nullptr
                     ? resolve_class(*thread, from, ref.class_index).value_or_default()
                     : try_resolve_class(from, ref.class_index);
  return {named, ref.name, ref.descriptor};
}

// Returns whether the holder of a static member is ready for a permit; nullopt if initialising it
// threw.
std::optional<bool> prepare_holder(Thread* thread, Class& holder) {
  if (thread != nullptr && !initialize_class(*thread, holder)) return {};
  return holder.is_initialized();
}

// --- Fields

ResolvedField* field_record(Thread* thread, ClassVersion& from, PoolIndex index) {
  if (auto* record = resolved_record<ResolvedField>(from, index)) return record;
  const MemberQuery query = query_for(thread, from, index);
  Field* field =
      query.named == nullptr ? nullptr : MemberResolver{thread, from.holder}.field(query);
  if (field == nullptr) return nullptr;
  return publish_record(thread, from, index,
                        ResolvedField{.offset = field->offset,
                                      .holder = field->holder,
                                      .field = field,
                                      .kind = field->kind,
                                      .is_volatile = field->is_volatile()});
}

// Since Java 9, only an initialiser may assign a final field.
bool is_writable_anywhere(const ClassVersion& from, const Field& field) {
  return !field.is_final() ||
         (field.holder == from.holder && from.holder->major_version < classfile::kJava9);
}

ResolvedField* link_field(Thread* thread, Method& caller, Opcode opcode, PoolIndex index) {
  ClassVersion& from = *caller.version;
  ResolvedField* record = field_record(thread, from, index);
  if (record == nullptr) return nullptr;

  MemberResolver resolver{thread, from.holder};
  const Field& field = *record->field;
  const bool wants_static = opcode == Opcode::kGetstatic || opcode == Opcode::kPutstatic;
  const char* staticness = wants_static ? "static" : "non-static";
  const auto field_name = [&] {
    const Class* named = try_resolve_class(from, from.pool().first_operand(index));
    return format("{}.{}", named->external_name(), field.name->text());
  };
  if (field.is_static() != wants_static) {
    return resolver.fail(Error::kIncompatibleClassChange, "Expected {} field {}", staticness,
                         field_name());
  }

  const bool writes = opcode == Opcode::kPutfield || opcode == Opcode::kPutstatic;
  const std::string_view initializer = wants_static ? "<clinit>" : "<init>";
  const bool initializes =
      writes && field.holder == from.holder && caller.name->text() == initializer;
  uint8_t permits = ResolvedField::kRead;
  if (initializes && !wants_static) permits |= ResolvedField::kInitialize;
  if (is_writable_anywhere(from, field)) {
    const bool rewrites = writes && !initializes;
    if (rewrites && thread != nullptr) allow_rewriting(*thread, field);
    if ((rewrites && thread != nullptr) || may_be_rewritten(field)) {
      permits |= ResolvedField::kWrite | ResolvedField::kInitialize;
    } else if (rewrites) {
      return nullptr;
    }
  } else if (writes) {
    if (field.holder != from.holder) {
      return resolver.fail(Error::kIllegalAccess,
                           "Update to {} final field {} attempted from a different class ({}) than "
                           "the field's declaring class",
                           staticness, field_name(), from.holder->external_name());
    }
    if (!initializes) {
      return resolver.fail(Error::kIllegalAccess,
                           "Update to {} final field {} attempted from a different method ({}) "
                           "than the initializer method {} ",
                           staticness, field_name(), caller.name->text(), initializer);
    }
  }
  if (wants_static) {
    const std::optional<bool> is_ready = prepare_holder(thread, *field.holder);
    if (!is_ready) return nullptr;
    permits = *is_ready ? static_cast<uint8_t>(permits << ResolvedField::kStaticShift) : 0;
  }
  if ((load_relaxed(record->permits) & permits) != permits) fetch_or(record->permits, permits);
  return record;
}

// --- Calls

struct CallKind {
  ReferenceKind reference;
  uint8_t permit;
};

CallKind kind_of_call(Opcode opcode) {
  switch (opcode) {
    case Opcode::kInvokevirtual: return {ReferenceKind::kInvokeVirtual, ResolvedCall::kVirtual};
    case Opcode::kInvokespecial: return {ReferenceKind::kInvokeSpecial, ResolvedCall::kSpecial};
    case Opcode::kInvokestatic: return {ReferenceKind::kInvokeStatic, ResolvedCall::kStatic};
    default: return {ReferenceKind::kInvokeInterface, ResolvedCall::kInterface};
  }
}

void set_target(ResolvedCall& call, Method& method) {
  call.method = &method;
  call.dispatch = dispatch_of(method);
  // An array or a final class selects what it inherits.
  const bool is_exact = call.named_class->is_final() && call.dispatch == Dispatch::kVirtual &&
                        call.named_class->vtable_slot(method.dispatch_index) == &method;
  if (is_exact) call.dispatch = Dispatch::kDirect;
}

ResolvedCall* call_record(Thread* thread, ClassVersion& from, PoolIndex index,
                          const MemberQuery& query, Method& method) {
  if (auto* record = resolved_record<ResolvedCall>(from, index)) return record;
  ResolvedCall call{
      .named_class = query.named,
      .argument_slots = method.argument_slots,
      .result_slots = static_cast<uint8_t>(slot_count(method.result_kind)),
      .special_checks_receiver = from.holder->is_interface() && !method.is_constructor()};
  if (!is_signature_polymorphic(method)) {
    set_target(call, method);
    return publish_record(thread, from, index, call);
  }
  set_call_shape(call, query.descriptor, !method.is_static());
  if (is_handle_primitive(method)) {
    call.method =
        allocate_for(thread, [&] { return handle_primitive_for(method, query.descriptor); });
    if (call.method == nullptr) return nullptr;
  } else if (thread == nullptr ||
             !link_polymorphic_call(*thread, from, method, query.descriptor, call)) {
    return nullptr;
  }
  return publish_record(thread, from, index, call);
}

// Makes all the checks of the instruction, short of initialising a class.
ResolvedCall* check_call(Thread* thread, ClassVersion& from, PoolIndex index, ReferenceKind kind) {
  const MemberQuery query = query_for(thread, from, index);
  if (query.named == nullptr) return nullptr;
  MemberResolver resolver{thread, from.holder};
  const bool is_interface_reference = from.pool().tag(index) == classfile::Tag::kInterfaceMethodRef;
  Method* method = resolver.method(query, kind, is_interface_reference);
  if (method == nullptr) return nullptr;
  Method* special = nullptr;
  if (kind == ReferenceKind::kInvokeSpecial) {
    special = resolver.special_target(query, *method);
    if (special == nullptr) return nullptr;
  }
  ResolvedCall* record = call_record(thread, from, index, query, *method);
  if (record != nullptr && special != nullptr) {
    store_relaxed(record->special_target,
                  is_signature_polymorphic(*special) ? record->method.get() : special);
  }
  return record;
}

const ResolvedCall* link_call(Thread* thread, ClassVersion& from, const uint8_t* instruction) {
  const PoolIndex index = classfile::read_index(instruction + 1);
  const auto [kind, permit] = kind_of_call(Opcode{*instruction});
  auto* record = resolved_record<ResolvedCall>(from, index);
  if (record != nullptr && (load_acquire(record->permits) & permit) != 0) return record;

  // A static call comes here each time while its class is being initialised.
  const bool is_checked = record != nullptr && kind == ReferenceKind::kInvokeStatic &&
                          record->method->is_static() && record->appendix == 0;
  if (!is_checked) record = check_call(thread, from, index, kind);
  if (record == nullptr) return nullptr;
  if (kind == ReferenceKind::kInvokeStatic) {
    const std::optional<bool> is_ready = prepare_holder(thread, *record->method->holder);
    if (!is_ready) return nullptr;
    if (!*is_ready) return record;
  }
  fetch_or(record->permits, permit);
  return record;
}

}  // namespace

Throws<Class*> resolve_class(Thread& thread, ClassVersion& from, PoolIndex index) {
  const auto word = resolve_word(thread, from, index, [&]() -> Throws<uint32_t> {
    const auto type = load_class(thread, *from.holder->loader, from.pool().class_name(index));
    if (!type || !check_class_access(thread, *from.holder, **type)) return thread.thrown();
    return Link<Class>{*type}.bits();
  });
  if (!word) return word.thrown();
  return Link<Class>::from_bits(*word).get();
}

Class* try_resolve_class(ClassVersion& from, PoolIndex index) {
  if (auto* type = resolved_record<Class>(from, index)) return type;
  Class* type = find_loaded_class(*from.holder->loader, from.pool().class_name(index));
  if (type == nullptr || !can_access_class(*from.holder, *type)) return nullptr;
  return Link<Class>::from_bits(publish_word(from, index, Link<Class>{type}.bits()));
}

Throws<const ResolvedField*> resolve_field(Thread& thread, Method& caller, Opcode opcode,
                                           PoolIndex index) {
  if (const ResolvedField* record = link_field(&thread, caller, opcode, index)) return record;
  return thread.thrown();
}

const ResolvedField* try_resolve_field(Method& caller, Opcode opcode, PoolIndex index) {
  return link_field(nullptr, caller, opcode, index);
}

Throws<const ResolvedCall*> resolve_call(Thread& thread, Method& caller,
                                         const uint8_t* instruction) {
  if (Opcode{*instruction} == Opcode::kInvokedynamic) {
    return link_call_site(thread, *caller.version, instruction);
  }
  const ResolvedCall* record = link_call(&thread, *caller.version, instruction);
  if (record == nullptr) return thread.thrown();
  notify_recorder(recorder_hooks.call_linked, caller,
                  static_cast<Bci>(instruction - caller.bytecode.get()), *record->method);
  return record;
}

const ResolvedCall* try_resolve_call(Method& caller, const uint8_t* instruction) {
  if (Opcode{*instruction} == Opcode::kInvokedynamic) {
    return find_call_site(*caller.version, instruction);
  }
  return link_call(nullptr, *caller.version, instruction);
}

}  // namespace bromo::linker
