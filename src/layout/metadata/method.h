#pragma once

#include <string>

#include "classfile/method_code.h"
#include "layout/metadata/class.h"

namespace bromo {

using classfile::Bci;

struct Code;
struct Profile;
struct SiteHistory;
struct TemplateFrameMap;

// The signature-polymorphic primitives of MethodHandle. The linker makes one method for each
// erased descriptor in use, whose entry is a stub that leaves no frame.
enum class HandlePrimitive : uint8_t {
  kNone,
  kInvokeBasic,
  kLinkToStatic,
  kLinkToSpecial,
  kLinkToVirtual,
  kLinkToInterface,
  kLinkToNative,
};

enum class Intrinsic : uint8_t;  // See intrinsic.h.

// How a call finds its target. `kVirtual` and `kInterface` go by `Method::dispatch_index`.
enum class Dispatch : uint8_t { kDirect, kVirtual, kInterface };

inline constexpr uint16_t kNoDispatchIndex = 0xFFFF;

struct Method {
  // The address that every call jumps to. The linker sets it first; after that only code/installer
  // does.
  Address entry;

  Link<Class> holder;
  Link<const uint8_t> bytecode;  // Null when native or abstract.
  Link<uint32_t> resolved;       // A copy of `version->resolved`, which saves a load.
  Link<Profile> profile;         // Null while cold.

  // The invocation and back-edge counters. The template tiers count them down, and call the tiering
  // policy once one is negative.
  int32_t call_countdown;
  int32_t loop_countdown;

  uint16_t argument_slots;  // The receiver included.
  uint16_t max_locals;
  uint16_t max_stack;
  uint16_t access;
  uint16_t dispatch_index;  // In the vtable; for a method of an interface, in its itable.
  ValueKind result_kind;
  HandlePrimitive handle_primitive;

  uint8_t field_write_permit;  // ResolvedField::kWrite, or kInitialize in <init> and <clinit>.
  bool is_caller_sensitive : 1;
  bool is_hidden : 1;  // Left out of stack traces.
  bool is_lambda_form : 1;
  bool is_force_inline : 1;
  bool is_dont_inline : 1;
  bool has_reserved_stack_access : 1;
  bool is_scoped : 1;
  bool changes_current_thread : 1;
  bool is_obsolete : 1;  // Replaced by a redefinition with code that is not equivalent.
  bool is_deleted : 1;   // Replaces a method that a redefinition removed, and throws.

  // Written by the tiering policy and the code layer.
  bool is_queued;
  bool is_unoptimizable;
  uint8_t deoptimization_count;

  Intrinsic intrinsic;

  Link<const Symbol> name;
  Link<const Symbol> descriptor;
  Link<const uint8_t> attribute_list;
  Link<const uint8_t> code_attribute;  // The Code attribute's body.
  uint32_t bytecode_length;

  uint32_t is_overridden;  // A watched word, set before an overriding class's initialiser runs.

  Link<Code> baseline_code;  // For a native method, its wrapper.
  Link<Code> optimized_code;
  Link<Code> osr_code;  // A list, through Code::next_osr.
  Link<SiteHistory> history;
  Link<TemplateFrameMap> frame_maps;

  Address native_function;  // 0 until bound.

  // Redefinition never changes a method's code. It makes a replacement, to which the old entry
  // forwards. Resolution, dispatch tables, reflection and JNI know only the original.
  Link<ClassVersion> version;
  // In the original: the newest version. In an outdated version: the original.
  Link<Method> replacement;
  Link<Method> predecessor;
  // For each bci, whether a tool wants to see the instruction, as for a breakpoint. A method with
  // probes is only interpreted.
  Link<uint8_t> probes;

  bool is_static() const { return (access & AccessFlags::kStatic) != 0; }
  bool is_public() const { return (access & AccessFlags::kPublic) != 0; }
  bool is_private() const { return (access & AccessFlags::kPrivate) != 0; }
  bool is_final() const { return (access & AccessFlags::kFinal) != 0; }
  bool is_native() const { return (access & AccessFlags::kNative) != 0; }
  bool is_abstract() const { return (access & AccessFlags::kAbstract) != 0; }
  bool is_synchronized() const { return (access & AccessFlags::kSynchronized) != 0; }
  bool is_constructor() const { return name->text() == "<init>"; }

  // The version that a call of this method runs.
  Method& current() { return replacement == nullptr ? *this : replacement->current(); }
  Method& original() { return predecessor == nullptr ? *this : predecessor->original(); }
  // The class that owns this version of the method. Whoever uses the method across a safepoint must
  // keep the keeper's mirror alive.
  Class& keeper() const { return predecessor == nullptr ? *holder : *version->keeper; }

  classfile::MethodCode code() const { return classfile::MethodCode::at(code_attribute); }
  classfile::ConstantPool pool() const { return version->pool(); }
  classfile::MethodBody body() const;
  classfile::Attributes attributes() const { return classfile::Attributes::at(attribute_list); }

  // Returns a name such as "java.lang.String.charAt(I)C", for logs.
  std::string full_name() const;
  // Whether the full name contains one of the comma-separated words of `pattern`, or `pattern` is
  // "*".
  bool matches(std::string_view pattern) const;
};

// The original of a method that the first class file lacked. It has no code, only a replacement.
struct AddedMethod {
  Method method;
  Link<AddedMethod> next;
};

// Visits the original of each method that any version of the class has declared.
template <typename Visit>
void for_each_original_method(const Class& type, Visit visit) {
  for (Method& original : type.methods) visit(original);
  for (AddedMethod* added = load_acquire(type.added_methods); added != nullptr;
       added = load_acquire(added->next))
    visit(added->method);
}

// Visits the original of each method that the newest version declares.
template <typename Visit>
void for_each_declared_method(const Class& type, Visit visit) {
  for_each_original_method(type, [&](Method& original) {
    if (!original.current().is_deleted) visit(original);
  });
}

// Visits each original method, and each of its replacements that is still in use.
template <typename Visit>
void for_each_method_version(const Class& type, Visit visit) {
  for_each_original_method(type, [&](Method& original) {
    for (Method* method = &original.current(); method != nullptr; method = method->predecessor)
      visit(*method);
  });
}

// Returns the declared method that a call of `method` on an instance of `receiver` runs. Where
// selection fails, the linker's tables hold a method that throws; null means that `receiver` does
// not implement the interface.
inline Method* select_method(const Class& receiver, Method& method, Dispatch dispatch) {
  if (dispatch == Dispatch::kDirect) return &method;
  if (dispatch == Dispatch::kVirtual) return receiver.vtable_slot(method.dispatch_index);
  const SecondarySuper* entry = receiver.find_secondary(*method.holder);
  return entry == nullptr ? nullptr : entry->methods.get()[method.dispatch_index].get();
}

}  // namespace bromo
