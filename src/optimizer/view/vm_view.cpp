#include "optimizer/view/vm_view.h"

#include <algorithm>
#include <cstring>

#include "code/dependencies.h"
#include "heap/access.h"
#include "heap/identity_hash.h"
#include "linker/classes/field_writes.h"
#include "linker/classes/mirrors.h"
#include "linker/loaders/digest_index.h"
#include "linker/loading/loading.h"
#include "linker/resolution/member_names.h"
#include "linker/resolution/resolution.h"
#include "linker/tables/well_known.h"
#include "optimizer/view/program_data.h"
#include "threads/tool_hooks.h"

namespace bromo::optimizer {
namespace {

using classfile::Opcode;
using classfile::PoolIndex;
using classfile::Tag;

// Where a question's operand has the method's index, above a pool index or a bci.
constexpr uint32_t kMethodShift = 16;

constexpr const char* kHoldsData = "it holds the program's data";

uint64_t load_widened(Ref object, size_t offset, ValueKind kind) {
  return kind == ValueKind::kReference
             ? heap::load_reference(object, offset).bits()
             : JavaValue::from_bits(kind, heap::load_bits(object, offset, kind)).bits();
}

Ref as_reference(uint64_t bits) { return Ref::from_bits(static_cast<uint32_t>(bits)); }

}  // namespace

template <typename Subject, typename... Answers>
void VmView::note(Topic topic, Subject& subject, uint32_t operand, uint8_t detail,
                  Answers... answers) {
  if (transcript_ == nullptr || transcript_->obstacle() != nullptr) return;
  Question question{topic, detail, 0, operand};
  if constexpr (std::is_same_v<Subject, Method>) {
    const MethodNumber method = transcript_->number_of(subject);
    question.subject = method.holder;
    question.operand |= uint32_t{method.index} << kMethodShift;
  } else {
    question.subject = transcript_->number_of(subject);
  }
  transcript_->note(question, {}, answers...);
}

void VmView::depend_on(uint32_t& word, uint32_t value) {
  const bool is_known = std::ranges::any_of(dependencies_, [&](const Dependency& each) {
    return each.word == &word && each.expected == value;
  });
  if (!is_known) dependencies_.push_back({&word, value});
}

void VmView::repeat(Question question, std::string_view texts) {
  const auto type = [&]() -> Class& {
    return transcript_->class_at(ClassNumber{question.subject});
  };
  const auto method = [&]() -> Method& { return type().methods[question.operand >> kMethodShift]; };
  const auto object = [&] { return transcript_->object_at(ObjectNumber{question.subject}).peek(); };
  const auto text = [&] { return &texts[question.operand]; };
  const auto position = static_cast<uint16_t>(question.operand);
  switch (question.topic) {
    case Topic::kResolveClass: resolve_class(method(), PoolIndex{position}); break;
    case Topic::kResolveField:
      resolve_field(method(), Opcode{question.detail}, PoolIndex{position});
      break;
    case Topic::kResolveCall: resolve_call(method(), Bci{position}); break;
    case Topic::kLoadConstant: load_constant(method(), PoolIndex{position}); break;
    case Topic::kIsPlainCode: use_bytecode(method()); break;
    case Topic::kIsNeverOverridden: is_never_overridden(method()); break;
    case Topic::kIsInitialized: is_initialized(type()); break;
    case Topic::kIsOnlyInitialized: is_only_initialized(type().fields[question.operand]); break;
    case Topic::kSoleSubtype: sole_concrete_subtype(type()); break;
    case Topic::kArrayClass: array_class_of(type()); break;
    case Topic::kMirror: mirror_of(type()); break;
    case Topic::kFindClass: find_class(type(), text()); break;
    case Topic::kFindPrimitive:
      transcript_->number_of(*linker::find_primitive_class(text()));
      break;
    case Topic::kProfiledClass: {
      uint64_t wanted = 0;
      std::memcpy(&wanted, text(), sizeof wanted);
      if (Class* found = linker::find_class_by_digest(wanted)) use_profiled_class(*found);
      break;
    }
    case Topic::kRead: {
      const ValueKind kind{question.detail};
      note_read(object(), question.operand, kind, load_widened(object(), question.operand, kind));
      break;
    }
    case Topic::kWatchCallSite: watch_call_site(object()); break;
    case Topic::kHandleEntry: handle_entry(object()); break;
    case Topic::kMemberTarget: member_target(object()); break;
    case Topic::kMayCatchUnseen: may_catch_unseen(); break;
  }
}

std::string VmView::to_text(Question question, std::string_view texts) const {
  const auto [topic, about] = info(question.topic);
  if (about == About::kObject) {
    const Ref object = transcript_->object_at(ObjectNumber{question.subject}).peek();
    const Class& type =
        class_of(object).kind == ClassKind::kMirror ? class_from_mirror(object) : class_of(object);
    return format("{}: {}+{}", topic, type.external_name(), question.operand);
  }
  const Class& type = transcript_->class_at(ClassNumber{question.subject});
  if (about == About::kMethod) {
    return format("{}: {} #{}", topic, type.methods[question.operand >> kMethodShift].full_name(),
                  static_cast<uint16_t>(question.operand));
  }
  if (about == About::kClass) return format("{}: {}", topic, type.external_name());
  return about == About::kName ? format("{}: {}", topic, &texts[question.operand]) : topic;
}

bool VmView::may_catch_unseen() {
  if (tool_hooks.exception_thrown != nullptr) return false;
  if (transcript_ != nullptr) transcript_->note({Topic::kMayCatchUnseen}, {});
  return true;
}

// --- Constant pools

Class* VmView::resolve_class(Method& user, PoolIndex index) {
  Class* type = linker::try_resolve_class(*user.version, index);
  if (type != nullptr) note(Topic::kResolveClass, user, index, 0, type);
  return type;
}

const Field* VmView::resolve_field(Method& user, Opcode opcode, PoolIndex index) {
  const ResolvedField* resolved = linker::try_resolve_field(user, opcode, index);
  if (resolved == nullptr) return nullptr;
  const Field* field = resolved->field;
  note(Topic::kResolveField, user, index, raw(opcode), field->holder.get(),
       field - field->holder->fields.data(), field->offset);
  return field;
}

VmView::LinkedCall VmView::resolve_call(Method& user, Bci bci) {
  const uint8_t* instruction = user.bytecode.get() + bci;
  const ResolvedCall* call = linker::try_resolve_call(user, instruction);
  if (call == nullptr) return {};
  const Ref appendix =
      call->appendix == 0 ? Ref{} : linker::resolved_object(user.keeper(), call->appendix);
  Method* target =
      Opcode{*instruction} == Opcode::kInvokespecial ? call->special_target : call->method;
  note(Topic::kResolveCall, user, bci, 0, target, call->named_class.get(), raw(call->dispatch),
       appendix);
  return {call, appendix};
}

std::optional<JavaValue> VmView::load_constant(Method& user, PoolIndex index) {
  const std::optional<JavaValue> value = linker::try_load_constant(thread_, *user.version, index);
  if (!value || transcript_ == nullptr) return value;
  const Tag tag = user.pool().tag(index);
  if (value->kind() == ValueKind::kReference) {
    note(Topic::kLoadConstant, user, index, 0, value->as_handle().peek());
    if (tag == Tag::kString) transcript_->mark_literal(value->as_handle().peek());
  } else if (tag == Tag::kDynamic) {
    transcript_->give_up(kHoldsData);
  }
  return value;
}

// --- Classes and methods

Class* VmView::find_class(Class& user, std::string_view name) {
  Class* type = linker::find_loaded_class(*user.loader, name);
  if (type != nullptr && transcript_ != nullptr) {
    transcript_->note({Topic::kFindClass, 0, transcript_->number_of(user)}, name, type);
  }
  return type;
}

// In another run any class with the same digest will do, because the code tests for the class.
bool VmView::use_profiled_class(Class& type) {
  if (heap::mirror_if_alive(type).is_null()) return false;
  if (transcript_ != nullptr && !transcript_->knows(type)) {
    transcript_->note({Topic::kProfiledClass},
                      {reinterpret_cast<const char*>(&type.digest), sizeof type.digest}, &type);
  }
  return true;
}

void VmView::keep_loaded(Class& type) { heap::mirror_of(thread_, type); }

void VmView::use_bytecode(Method& method) {
  if (transcript_ != nullptr && method.probes != nullptr) transcript_->give_up("a tool watches it");
  note(Topic::kIsPlainCode, method, 0, 0, &method);
}

Class* VmView::array_class_of(Class& component) {
  Class* type = load_acquire(component.array_class);
  if (type != nullptr) note(Topic::kArrayClass, component, 0, 0, type);
  return type;
}

Ref VmView::mirror_of(Class& type) {
  const Ref mirror = heap::mirror_of(type);
  note(Topic::kMirror, type, 0, 0, mirror);
  return mirror;
}

bool VmView::is_initialized(Class& type) {
  if (!type.is_initialized()) return false;
  note(Topic::kIsInitialized, type, 0, 0);
  return true;
}

bool VmView::is_being_initialized(const Class& type) {
  return load_relaxed(type.state) == ClassState::kInitializing;
}

bool VmView::has_dispatch_tables(const Class& type) {
  return load_acquire(type.state) != ClassState::kLoaded;
}

Class* VmView::sole_concrete_subtype(Class& type) {
  const uint32_t only = load_acquire(type.concrete_subtype);
  if (only == 0 || only == Class::kMany) return nullptr;
  Class* concrete = Link<Class>::from_bits(only);
  if (heap::mirror_if_alive(*concrete).is_null()) return nullptr;
  depend_on(type.concrete_subtype, only);
  note(Topic::kSoleSubtype, type, 0, 0, concrete);
  return concrete;
}

bool VmView::is_never_overridden(Method& method) {
  if (load_acquire(method.is_overridden) != 0) return false;
  depend_on(method.is_overridden, 0);
  note(Topic::kIsNeverOverridden, method, 0, 0);
  return true;
}

bool VmView::is_only_initialized(const Field& field) {
  Class& holder = *field.holder;
  if (!holder.is_initialized() || !linker::is_only_initialized(field)) return false;
  const auto index = static_cast<uint32_t>(&field - holder.fields.data());
  depend_on(holder.fields[index].is_rewritten, 0);
  note(Topic::kIsOnlyInitialized, holder, index, 0);
  return true;
}

// --- Objects

void VmView::note_read(Ref object, size_t offset, ValueKind kind, uint64_t bits) {
  if (offset > UINT32_MAX) transcript_->give_up("it is too large");
  const auto operand = static_cast<uint32_t>(offset);
  if (kind == ValueKind::kReference) {
    note(Topic::kRead, object, operand, raw(kind), as_reference(bits));
  } else {
    note(Topic::kRead, object, operand, raw(kind), bits);
  }
}

std::optional<uint64_t> VmView::read(Ref object, size_t offset, ValueKind kind, const Field* field,
                                     Zero zero) {
  const uint64_t bits = load_widened(object, offset, kind);
  if (bits == 0 && zero == Zero::kMayChange) return std::nullopt;
  if (transcript_ == nullptr || transcript_->obstacle() != nullptr) return bits;
  if (kind != ValueKind::kReference && is_program_data(*transcript_, object, field)) {
    // Such stable values are hash codes and characters, for which the code should not lose its
    // place in the cache.
    if (zero == Zero::kMayChange) return std::nullopt;
    transcript_->give_up(
        format("{}, from {}.{}", kHoldsData, field->holder->external_name(), field->name->text()));
  }
  note_read(object, offset, kind, bits);
  if (kind == ValueKind::kReference)
    trace_literals(*transcript_, object, field, as_reference(bits));
  return bits;
}

void VmView::watch_call_site(Ref site) {
  uint32_t& version = code::call_site_version(heap::identity_hash(site));
  depend_on(version, load_acquire(version));
  note(Topic::kWatchCallSite, site, 0, 0);
}

Method* VmView::handle_entry(Ref method_handle) {
  Method* entry = linker::method_handle_entry(method_handle);
  if (entry != nullptr) note(Topic::kHandleEntry, method_handle, 0, 0, entry);
  return entry;
}

VmView::Member VmView::member_target(Ref member_name) {
  const Member member{linker::member_name_method(member_name),
                      linker::member_name_dispatch(member_name)};
  if (member.method != nullptr) {
    note(Topic::kMemberTarget, member_name, 0, 0, member.method, raw(member.dispatch));
  }
  return member;
}

}  // namespace bromo::optimizer
