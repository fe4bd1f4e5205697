// Member resolution and its errors.
#include "linker/resolution/member_resolver.h"

#include <algorithm>

#include "classfile/descriptor.h"
#include "linker/classes/dispatch_tables.h"
#include "linker/classes/members.h"
#include "linker/loaders/access.h"
#include "linker/loaders/constraints.h"
#include "linker/loaders/loaders.h"
#include "linker/resolution/nests.h"

namespace bromo::linker {
namespace {

std::string describe(const MemberQuery& query) {
  return classfile::external_method(query.named->external_name(), query.name, query.descriptor);
}

Method* find_polymorphic_method(const MemberQuery& query) {
  if (!query.named->name->text().starts_with("java/lang/invoke/")) return nullptr;
  for (const Class* holder = query.named; holder != nullptr; holder = holder->super) {
    for (Method& method : holder->methods) {
      if (is_signature_polymorphic(method) && method.name->text() == query.name) return &method;
    }
  }
  return nullptr;
}

bool is_related(const Class& one, const Class& other) {
  return one.is_subtype_of(other) || other.is_subtype_of(one);
}

Method* find_instance_method_in_classes(const Class& start, const Signature& signature) {
  for (const Class* holder = &start; holder != nullptr; holder = holder->super) {
    Method* method = find_declared_method(*holder, signature);
    if (method == nullptr || method->is_static()) continue;
    if (holder == &start || !start.is_interface() || method->is_public()) return method;
  }
  return nullptr;
}

}  // namespace

Method* find_member_method(const MemberQuery& query) {
  Method* method = find_method(*query.named, query.name, query.descriptor);
  return method != nullptr ? method : find_polymorphic_method(query);
}

MemberResolver::Verdict MemberResolver::judge_access(const Class& named, Class& holder,
                                                     uint16_t access) {
  const AccessFlags flags{access};
  if (flags.is_public() || &holder == caller_) return Verdict::kAllowed;
  if (flags.is_private()) {
    if (thread_ != nullptr && !are_nestmates(*thread_, *caller_, holder))
      return Verdict::kUndecided;
    const Class* host = try_nest_host(*caller_);
    return host != nullptr && host == try_nest_host(holder) ? Verdict::kAllowed : Verdict::kDenied;
  }
  if (in_same_package(*caller_, holder)) return Verdict::kAllowed;
  const bool is_inherited = flags.is_protected() && caller_->is_subtype_of(holder) &&
                            (flags.is_static() || is_related(named, *caller_));
  return is_inherited ? Verdict::kAllowed : Verdict::kDenied;
}

std::string MemberResolver::explain_denial(Class& holder, uint16_t access) {
  std::string text = format("({})", describe_locations(*caller_, holder));
  if (!AccessFlags{access}.is_private()) return text;
  const std::string own = nest_problem(*caller_);
  const std::string other = nest_problem(holder);
  if (own.empty() && other.empty()) return text;
  return format("{}, ({}{}{})", text, own, own.empty() || other.empty() ? "" : ", ", other);
}

Field* MemberResolver::field(const MemberQuery& query) {
  Field* field = find_field(*query.named, query.name, query.descriptor);
  if (field == nullptr) {
    return fail(Error::kNoSuchField, "Class {} does not have member field '{} {}'",
                query.named->external_name(), classfile::external_type(query.descriptor),
                query.name);
  }
  if (caller_ == nullptr) return field;

  Class& holder = *field->holder;
  const Verdict verdict = judge_access(*query.named, holder, field->access);
  if (verdict == Verdict::kUndecided) return nullptr;
  if (verdict == Verdict::kDenied) {
    const AccessFlags flags{field->access};
    return fail(Error::kIllegalAccess, "class {} tried to access {}{}field {}.{} {}",
                caller_->external_name(), flags.is_protected() ? "protected " : "",
                flags.is_private() ? "private " : "", holder.external_name(), query.name,
                explain_denial(holder, field->access));
  }
  return check_constraints_ ? constrain(query, *field) : field;
}

Field* MemberResolver::constrain(const MemberQuery& query, Field& field) {
  const Class& holder = *field.holder;
  const std::string_view type =
      constrain_descriptor(query.descriptor, *caller_->loader, *holder.loader);
  if (type.empty()) return &field;
  return fail(Error::kLinkage,
              "loader constraint violation: when resolving field \"{}\" of type {}, the class "
              "loader {} of the current class, {}, and the class loader {} for the field's "
              "defining {}, {}, have different Class objects for type {} ({}; {})",
              query.name, classfile::dotted_name(type), describe_loader(*caller_->loader),
              caller_->external_name(), describe_loader(*holder.loader), kind_word(holder),
              holder.external_name(), classfile::dotted_name(type),
              describe_location_with_parent(*caller_), describe_location_with_parent(holder));
}

Method* MemberResolver::look_up(const MemberQuery& query, ReferenceKind kind,
                                bool is_interface_reference) {
  const bool takes_either =
      kind == ReferenceKind::kInvokeStatic || kind == ReferenceKind::kInvokeSpecial;
  if (takes_either && query.named->is_interface() != is_interface_reference) {
    return fail(Error::kIncompatibleClassChange, "Method '{}' must be {}Methodref constant",
                describe(query), is_interface_reference ? "" : "Interface");
  }
  if (query.named->is_interface() && !is_interface_reference) {
    return fail(Error::kIncompatibleClassChange, "Found interface {}, but class was expected",
                query.named->external_name());
  }
  if (!query.named->is_interface() && is_interface_reference) {
    return fail(Error::kIncompatibleClassChange, "Found class {}, but interface was expected",
                query.named->external_name());
  }
  if (Method* method = find_member_method(query)) return method;
  if (query.name == "<init>") {
    for (const Class* super = query.named->super; super != nullptr; super = super->super) {
      if (find_declared_method(*super, query.name, query.descriptor) == nullptr) continue;
      return fail(Error::kNoSuchMethod, "{}: method 'void <init>({})' not found",
                  query.named->external_name(), classfile::external_parameters(query.descriptor));
    }
  }
  return fail(Error::kNoSuchMethod, "'{}'", describe(query));
}

Method* MemberResolver::check_access(const MemberQuery& query, Method& method) {
  if (query.named->is_array() && query.name == "clone") return &method;
  const Verdict verdict = judge_access(*query.named, *method.holder, method.access);
  if (verdict != Verdict::kDenied) return verdict == Verdict::kAllowed ? &method : nullptr;
  const AccessFlags flags{method.access};
  return fail(Error::kIllegalAccess, "class {} tried to access {}{}{}method '{}' {}",
              caller_->external_name(), flags.is_abstract() ? "abstract " : "",
              flags.is_protected() ? "protected " : "", flags.is_private() ? "private " : "",
              external_name(method), explain_denial(*method.holder, method.access));
}

Method* MemberResolver::constrain(const MemberQuery& query, Method& method) {
  const Class& holder = *method.holder;
  const std::string_view type =
      constrain_descriptor(method.descriptor->text(), *caller_->loader, *holder.loader);
  if (type.empty()) return &method;
  return fail(Error::kLinkage,
              "loader constraint violation: when resolving {} '{}' the class loader {} of the "
              "current class, {}, and the class loader {} for the method's defining class, {}, "
              "have different Class objects for the type {} used in the signature ({}; {})",
              query.named->is_interface() ? "interface method" : "method", describe(query),
              describe_loader(*caller_->loader), caller_->name->text(),
              describe_loader(*holder.loader), holder.name->text(), type,
              describe_location_with_parent(*caller_), describe_location_with_parent(holder));
}

Method* MemberResolver::method(const MemberQuery& query, ReferenceKind kind,
                               bool is_interface_reference) {
  Method* method = look_up(query, kind, is_interface_reference);
  if (method != nullptr && caller_ != nullptr) {
    method = check_access(query, *method);
    if (method != nullptr && check_constraints_) method = constrain(query, *method);
  }
  if (method == nullptr || method->is_static() == (kind == ReferenceKind::kInvokeStatic)) {
    return method;
  }
  const char* expectation = "Expected instance not static";
  if (kind == ReferenceKind::kInvokeStatic) expectation = "Expected static";
  if (kind == ReferenceKind::kInvokeVirtual) expectation = "Expecting non-static";
  return fail(
      Error::kIncompatibleClassChange, "{} method '{}'", expectation,
      is_interface_reference && method->is_static() ? describe(query) : external_name(*method));
}

Method* MemberResolver::special_target(const MemberQuery& query, Method& resolved) {
  if (resolved.is_constructor()) return &resolved;
  const Class* start = query.named;
  if (caller_ != nullptr && start != caller_) {
    if (!start->is_interface()) {
      if (caller_->is_subtype_of(*start)) start = caller_->super;
    } else if (std::ranges::find(caller_->interfaces, start) == caller_->interfaces.end()) {
      return fail(Error::kIncompatibleClassChange,
                  "Interface method reference: '{}', is not in a direct superinterface of {}",
                  describe(query), caller_->external_name());
    }
  }
  const Signature signature{resolved};
  Method* target = find_instance_method_in_classes(*start, signature);
  if (target == nullptr) {
    const std::vector<Method*> defaults = maximally_specific_defaults(*start, signature);
    if (defaults.size() > 1) {
      return fail(Error::kIncompatibleClassChange, "{}", describe_conflict(defaults));
    }
    if (!defaults.empty()) target = defaults[0];
  }
  if (target != nullptr && !target->is_abstract()) return target;
  return fail(Error::kAbstractMethod, "'{}'", describe(query));
}

}  // namespace bromo::linker
