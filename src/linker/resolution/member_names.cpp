// Filling in MemberNames. A MemberName keeps its target alive through `clazz`.
#include "linker/resolution/member_names.h"

#include "classfile/descriptor.h"
#include "code/dependencies.h"
#include "heap/access.h"
#include "heap/identity_hash.h"
#include "linker/classes/members.h"
#include "linker/loaders/access.h"
#include "linker/loading/loading.h"
#include "linker/resolution/linking.h"
#include "linker/resolution/member_resolver.h"
#include "linker/tables/library_members.h"
#include "linker/tables/metadata_room.h"
#include "linker/tables/strings.h"
#include "linker/tables/well_known.h"

namespace bromo::linker {
namespace {

constinit BootClass resolved_name_class{"java/lang/invoke/ResolvedMethodName"};
BootField resolved_name_holder{resolved_name_class, "vmholder"};
BootField resolved_name_keeper{resolved_name_class, "<keeper>"};

// MemberName.flags, above the member's modifiers.
constexpr uint32_t kIsMethod = 0x10000;
constexpr uint32_t kIsConstructor = 0x20000;
constexpr uint32_t kIsField = 0x40000;
constexpr uint32_t kCallerSensitive = 0x100000;
constexpr uint32_t kTrustedFinal = 0x200000;
using KindBits = BitField<uint32_t, ReferenceKind, 4, 24>;

uint32_t& flags_of(Ref member_name) { return library::member_flags.at<uint32_t>(member_name); }

// `type` is a MethodType, a Class or already a descriptor.
std::string descriptor_of_type(Ref type) {
  if (&class_of(type) == well_known.string) return string_to_utf8(type);
  if (&class_of(type) == well_known.mirror) return descriptor_of(class_from_mirror(type));
  std::string descriptor = "(";
  const Ref parameters = library::method_type_parameters.get(type);
  for (size_t index = 0; index < static_cast<size_t>(parameters.array_length()); ++index) {
    descriptor += descriptor_of(class_from_mirror(heap::load_element(parameters, index)));
  }
  return descriptor + ')' + descriptor_of(class_from_mirror(library::method_type_result.get(type)));
}

void fill(Ref member_name, const Class& holder, uint32_t flags, uint32_t target,
          Dispatch dispatch) {
  library::member_holder.set(member_name, holder.mirror);
  flags_of(member_name) = flags;
  heap::store<uint32_t>(member_name, kMemberNameDispatchOffset, raw(dispatch));
  store_release(member_name.field<uint32_t>(kMemberNameTargetOffset), target);
}

// The library chooses its linkTo method by the kind, and checks receivers against `clazz`.
void fill_method(Ref member_name, Method& method, const Class& named, Dispatch dispatch) {
  const Class* holder = method.holder;
  ReferenceKind kind = ReferenceKind::kInvokeVirtual;
  if (dispatch == Dispatch::kDirect) {
    kind = method.is_static() ? ReferenceKind::kInvokeStatic : ReferenceKind::kInvokeSpecial;
  } else if (dispatch == Dispatch::kInterface && named.is_interface()) {
    kind = ReferenceKind::kInvokeInterface;
  } else if (dispatch == Dispatch::kInterface) {
    holder = &named;
  }
  const uint32_t flags = method.access | KindBits::encode(kind) |
                         (method.is_constructor() ? kIsConstructor : kIsMethod) |
                         (method.is_caller_sensitive ? kCallerSensitive : 0);
  fill(member_name, *holder, flags, Link{&method}.bits(), dispatch);
}

void fill_field(Ref member_name, Field& field, bool is_setter) {
  const ReferenceKind getter =
      field.is_static() ? ReferenceKind::kGetStatic : ReferenceKind::kGetField;
  const ReferenceKind setter =
      field.is_static() ? ReferenceKind::kPutStatic : ReferenceKind::kPutField;
  const uint32_t flags = field.access | kIsField | KindBits::encode(is_setter ? setter : getter) |
                         (is_trusted_final(field) ? kTrustedFinal : 0);
  fill(member_name, *field.holder, flags, Link{&field}.bits(), Dispatch::kDirect);
}

Throws<bool> resolve_method_name(Thread& thread, Handle member_name, MemberResolver& resolver,
                                 const MemberQuery& query, ReferenceKind kind) {
  const bool is_virtual =
      kind == ReferenceKind::kInvokeVirtual || kind == ReferenceKind::kInvokeInterface;
  const bool is_interface_reference =
      is_virtual ? kind == ReferenceKind::kInvokeInterface : query.named->is_interface();
  Method* method = resolver.method(query, kind, is_interface_reference);
  if (method == nullptr) return thread.thrown();
  if (is_signature_polymorphic(*method)) {
    if (!is_handle_primitive(*method))
      return thread.raise(Error::kNoSuchMethod, "method resolution failed");
    const Method& declared = *method;
    const auto attempt = [&] {
      return (method = handle_primitive_for(declared, query.descriptor)) != nullptr;
    };
    if (!take_metadata(thread, attempt)) return thread.thrown();
  } else if (kind == ReferenceKind::kInvokeSpecial) {
    method = resolver.special_target(query, *method);
    if (method == nullptr) return thread.thrown();
  }
  fill_method(member_name.peek(), *method, *query.named,
              is_virtual ? dispatch_of(*method) : Dispatch::kDirect);
  return true;
}

}  // namespace

Throws<bool> resolve_member_name(Thread& thread, Handle member_name, Class* caller,
                                 bool check_constraints, bool is_speculative) {
  const Ref object = member_name.peek();
  if (object.field<uint32_t>(kMemberNameTargetOffset) != 0) return true;
  if (library::member_holder.get(object).is_null() || library::member_name.get(object).is_null() ||
      library::member_type.get(object).is_null()) {
    return thread.raise(Error::kIllegalArgument, "nothing to resolve");
  }
  const uint32_t flags = flags_of(object);
  const std::string name = string_to_utf8(library::member_name.get(object));
  const std::string descriptor = descriptor_of_type(library::member_type.get(object));
  Class& declared = class_from_mirror(library::member_holder.get(object));
  const bool is_field = (flags & kIsField) != 0;
  if (declared.is_primitive() || name == "<clinit>") {
    return is_field ? thread.raise(Error::kNoSuchField, "field resolution failed")
                    : thread.raise(Error::kNoSuchMethod, "method resolution failed");
  }
  if (!link_class(thread, declared)) return thread.thrown();

  MemberResolver resolver{&thread, caller, check_constraints};
  const MemberQuery query{&declared, name, descriptor};
  const ReferenceKind kind = KindBits::decode(flags);
  if (!is_field) {
    if (is_speculative && find_member_method(query) == nullptr) return false;
    return resolve_method_name(thread, member_name, resolver, query, kind);
  }

  // The library checks access to fields, and whether they are static.
  Field* field = MemberResolver{&thread, nullptr}.field(query);
  if (field == nullptr) return thread.thrown();
  if (caller != nullptr && check_constraints && resolver.constrain(query, *field) == nullptr) {
    return thread.thrown();
  }
  fill_field(member_name.peek(), *field,
             kind == ReferenceKind::kPutField || kind == ReferenceKind::kPutStatic);
  return true;
}

void init_member_name(Ref member_name, Method& method) {
  if (is_signature_polymorphic(method)) return;
  fill_method(member_name, method, *method.holder, dispatch_of(method));
}

void init_member_name(Ref member_name, Field& field) { fill_field(member_name, field, false); }

Field* member_name_field(Ref member_name) {
  if ((flags_of(member_name) & kIsField) == 0) return nullptr;
  return member_name.field<Link<Field>>(kMemberNameTargetOffset);
}

Throws<void> expand_member_name(Thread& thread, Handle member_name) {
  const Field* field = member_name_field(member_name.peek());
  const Method* method = field == nullptr ? member_name_method(member_name.peek()) : nullptr;
  if (field == nullptr && method == nullptr) {
    return thread.raise(Error::kInternal, "nothing to expand");
  }
  if (library::member_name.get(member_name.peek()).is_null()) {
    const auto name =
        intern_string(thread, (field != nullptr ? field->name : method->name)->text());
    if (!name) return name.thrown();
    library::member_name.set(member_name, *name);
  }
  if (!library::member_type.get(member_name.peek()).is_null()) return {};
  if (field != nullptr) {
    const auto type = load_type(thread, *field->holder->loader, field->descriptor->text());
    if (!type) return type.thrown();
    library::member_type.set(member_name.peek(), type->mirror);
  } else {
    const auto descriptor = new_string(thread, method->descriptor->text());
    if (!descriptor) return descriptor.thrown();
    library::member_type.set(member_name, *descriptor);
  }
  return {};
}

Method* method_handle_entry(Ref method_handle) {
  const Ref form = heap::load_reference(method_handle, kMethodHandleFormOffset);
  const Ref entry = form.is_null() ? Ref{} : heap::load_reference(form, kLambdaFormEntryOffset);
  return entry.is_null() ? nullptr : member_name_method(entry);
}

void set_call_site_target(Thread& thread, Handle call_site, Handle target) {
  heap::store_reference(call_site, kCallSiteTargetOffset, target, heap::Order::kVolatile);
  code::update_watched_word(thread, code::call_site_version(heap::identity_hash(call_site.peek())),
                            [](uint32_t version) { return version + 1; });
}

Throws<Handle> new_resolved_method_name(Thread& thread, Method& method) {
  const auto name = resolved_name_class.allocate(thread);
  if (!name) return name;
  heap::store<Link<Method>>(*name, kResolvedMethodNameMethodOffset, &method);
  resolved_name_holder.set(name->peek(), method.holder->mirror);
  resolved_name_keeper.set(name->peek(), method.keeper().mirror);
  return name;
}

}  // namespace bromo::linker
