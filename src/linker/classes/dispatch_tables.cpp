// A vtable has slots only for methods that classes declare. A call that resolves to an interface's
// method goes through that interface's itable, whatever the instruction.
#include "linker/classes/dispatch_tables.h"

#include <algorithm>
#include <cstring>

#include "classfile/descriptor.h"
#include "classfile/version.h"
#include "code/dependencies.h"
#include "linker/classes/interface_methods.h"
#include "linker/classes/members.h"
#include "linker/classes/supertypes.h"
#include "linker/loaders/access.h"
#include "linker/loaders/constraints.h"
#include "linker/loaders/loaders.h"
#include "linker/tables/inventory.h"
#include "linker/tables/metadata_room.h"
#include "threads/stubs.h"

namespace bromo::linker {
namespace {

bool is_package_private(uint16_t access) { return AccessFlags{access}.is_package_private(); }

class VtablePlanner {
 public:
  VtablePlanner(const classfile::ClassFile& file, const Class* super, const Package& package,
                VtablePlan& plan)
      : file_{file}, super_{super}, package_{package}, plan_{plan} {}

  // Plans the method at `position`. Returns the final method that it tries to override, if any.
  const Method* add(uint32_t position, const Signature& signature) {
    const uint16_t access = file_.methods[position].flags.bits;
    find_overridden(signature);
    uint32_t own_index = kNoDispatchIndex;
    // A slot can be shared only if the same methods will override both. A package-private method
    // that has been overridden by a wider one can be overridden from any package.
    bool are_all_local = true;
    for (const Method* other : overridden_) {
      if (other->is_final()) return other;
      plan_.slots.push_back({other->dispatch_index, position});
      are_all_local &= is_package_private(other->access) && other->holder->package == &package_;
      if (!is_package_private(access) || are_all_local) {
        own_index = std::min<uint32_t>(own_index, other->dispatch_index);
      }
    }
    if (file_.flags.is_final() || AccessFlags{access}.is_final()) return nullptr;
    if (own_index == kNoDispatchIndex) {
      own_index = plan_.length++;
      plan_.slots.push_back({own_index, position});
    }
    plan_.dispatch_indices[position] = static_cast<uint16_t>(own_index);
    return nullptr;
  }

 private:
  void find_overridden(const Signature& signature) {
    overridden_.clear();
    for (const Class* holder = super_; holder != nullptr; holder = holder->super) {
      const Method* other = find_declared_method(*holder, signature);
      if (other == nullptr || !is_overridable(other->access, signature.name)) continue;
      if ((is_visible(*other) || is_overridden_indirectly(*other)) && !is_shielded(*other)) {
        overridden_.push_back(other);
      }
      if (is_package_private(other->access)) {
        plan_.redeclares_package_private = true;
      } else if (!holder->linkage->redeclares_package_private) {
        return;  // Every such method further up shares this one's slot.
      }
    }
  }

  bool is_visible(const Method& method) const {
    return !is_package_private(method.access) || method.holder->package == &package_;
  }

  // Before Java 7, a class overrides a method only if it sees what its superclass selects for it.
  bool is_shielded(const Method& method) const {
    return file_.major_version < classfile::kJava7 && method.dispatch_index != kNoDispatchIndex &&
           !is_visible(*super_->vtable_slot(method.dispatch_index));
  }

  bool is_overridden_indirectly(const Method& method) const {
    return !method.is_final() && std::ranges::any_of(overridden_, [&](const Method* between) {
      return between->holder->vtable_slot(method.dispatch_index) == between;
    });
  }

  const classfile::ClassFile& file_;
  const Class* super_;
  const Package& package_;
  VtablePlan& plan_;
  std::vector<const Method*> overridden_;
};

Throws<Method*> fail_selection(Thread& thread, Class& type, const Method& resolved,
                               const Method* inaccessible) {
  const auto failure = make_metadata<FailedSelection>(thread, *type.arena);
  if (!failure) return failure.thrown();
  failure->inaccessible = inaccessible;
  Method& method = (*failure)->method;
  method.entry = stubs.selection_error;
  method.holder = &type;
  method.name = resolved.name;
  method.descriptor = resolved.descriptor;
  method.access = AccessFlags::kPublic | AccessFlags::kAbstract | AccessFlags::kSynthetic;
  method.argument_slots = method.max_locals = resolved.argument_slots;
  method.result_kind = resolved.result_kind;
  method.dispatch_index = kNoDispatchIndex;
  return &method;
}

Method* find_overridable(const Class& holder, const Signature& signature) {
  Method* method = find_declared_method(holder, signature);
  return method != nullptr && is_overridable(method->access, signature.name) ? method : nullptr;
}

// `inherited` is what the superclass selects, if it implements the interface.
Throws<Method*> select_for_interface(Thread& thread, Class& type,
                                     InterfaceMethods& interface_methods, Method& resolved,
                                     Method* inherited) {
  const Signature signature{resolved};
  Method* declared = find_overridable(type, signature);
  if (declared == nullptr && inherited != nullptr) {
    const bool adds_interfaces =
        type.linkage->all_interfaces.size() != type.super->linkage->all_interfaces.size();
    const bool is_from_class = !inherited->holder->is_interface() && !inherited->is_abstract();
    if (is_from_class || !adds_interfaces) return inherited;
  }
  for (const Class* holder = type.super; holder != nullptr && declared == nullptr;
       holder = holder->super) {
    declared = find_overridable(*holder, signature);
  }
  if (declared != nullptr) {
    return declared->is_public() ? declared : fail_selection(thread, type, resolved, declared);
  }
  const std::span<Method* const> candidates = interface_methods.maximally_specific(resolved);
  const auto is_default = [](const Method* method) { return !method->is_abstract(); };
  const auto default_count = std::ranges::count_if(candidates, is_default);
  if (default_count == 1) return *std::ranges::find_if(candidates, is_default);
  if (default_count > 1) return fail_selection(thread, type, resolved, nullptr);
  // A default may have been made abstract again.
  return resolved.is_abstract() ? &resolved : candidates.back();
}

// Where `type` got the overridden method from.
enum class Source : uint8_t { kSuperclass, kInterface };

Throws<void> constrain_override(Thread& thread, const Class& type, const Method& selected,
                                const Method& overridden, Source source) {
  const Class& own = *selected.holder;
  const Class& other = *overridden.holder;
  const std::string_view name =
      constrain_descriptor(selected.descriptor->text(), *own.loader, *other.loader);
  if (name.empty()) return {};
  if (source == Source::kInterface) {
    return thread.raise(
        Error::kLinkage,
        "loader constraint violation in interface itable initialization for class {}: when "
        "selecting method '{}' the class loader {} for super interface {}, and the class loader {} "
        "of the selected method's {}, {} have different Class objects for the type {} used in the "
        "signature ({}; {})",
        type.external_name(), external_name(overridden), describe_loader(*other.loader),
        other.external_name(), describe_loader(*own.loader), kind_word(own), own.external_name(),
        classfile::dotted_name(name), describe_location_with_parent(other),
        describe_location_with_parent(own));
  }
  return thread.raise(
      Error::kLinkage,
      "loader constraint violation for class {}: when selecting overriding method '{}' the class "
      "loader {} of the selected method's type {}, and the class loader {} for its super type {} "
      "have different Class objects for the type {} used in the signature ({}; {})",
      type.external_name(), external_name(selected), describe_loader(*own.loader),
      own.external_name(), describe_loader(*other.loader), other.external_name(),
      classfile::dotted_name(name), describe_location_with_parent(own),
      describe_location_with_parent(other));
}

Throws<void> fill_itable(Thread& thread, Class& type, InterfaceMethods& interface_methods,
                         SecondarySuper& entry, std::vector<Link<Method>>& selected) {
  const Class& interface = *entry.type;
  const SecondarySuper* super_entry = type.super->find_secondary(interface);
  Link<Method>* inherited = super_entry == nullptr ? nullptr : super_entry->methods.get();
  selected.clear();
  for (Method& resolved : interface.methods) {
    if (resolved.dispatch_index == kNoDispatchIndex) continue;
    Method* before = inherited == nullptr ? nullptr : inherited[resolved.dispatch_index].get();
    const auto selection = select_for_interface(thread, type, interface_methods, resolved, before);
    if (!selection) return selection.thrown();
    Method* method = *selection;
    if (method != before && !method->is_abstract()) {
      const bool replaces_default = before != nullptr && before->holder->is_interface() &&
                                    !before->is_abstract() && method->holder == &type;
      if ((replaces_default &&
           !constrain_override(thread, type, *method, *before, Source::kSuperclass)) ||
          !constrain_override(thread, type, *method, resolved, Source::kInterface)) {
        return thread.thrown();
      }
    }
    selected.emplace_back(method);
  }
  Link<Method>* table = inherited;
  if (table == nullptr || !std::equal(selected.begin(), selected.end(), table)) {
    LinkSpan<Link<Method>> own;
    if (!take_metadata(thread, [&] { return type.arena->copy_array(own, selected); }))
      return thread.thrown();
    table = own.data();
  }
  store_release(entry.methods, table);
  return {};
}

std::span<Link<Method>> near_vtable(const Class& type) {
  return {&type.vtable_slot(0), std::min(type.vtable_length, kNearVtableLength)};
}

std::span<Link<Method>> far_vtable(const Class& type) {
  return {type.far_vtable.get(), type.vtable_length - near_vtable(type).size()};
}

// Visits each method of the superclass's vtable that `type` replaces, with its replacement.
template <typename Visit>
void for_each_override(const Class& type, Visit visit) {
  constexpr size_t kSlotsPerBlock = 32;  // Most blocks are inherited whole.
  for (const auto part_of : {near_vtable, far_vtable}) {
    const std::span<Link<Method>> inherited = part_of(*type.super);
    const Link<Method>* own = part_of(type).data();
    for (size_t first = 0; first < inherited.size(); first += kSlotsPerBlock) {
      const size_t end = std::min(first + kSlotsPerBlock, inherited.size());
      if (std::memcmp(&inherited[first], &own[first], (end - first) * sizeof *own) == 0) continue;
      for (size_t index = first; index < end; ++index) {
        if (own[index] != inherited[index]) visit(*inherited[index], *own[index]);
      }
    }
  }
}

void set_flag(Thread& thread, uint32_t& word) { code::change_watched_word(thread, word, 1); }

void announce_concrete(Thread& thread, Class& super, Class& concrete) {
  if (code::has_settled_at(super.concrete_subtype, Class::kMany)) return;
  const uint32_t link = Link<Class>{&concrete}.bits();
  code::update_watched_word(thread, super.concrete_subtype, [&](uint32_t known) {
    return known == 0 || known == link ? link : Class::kMany;
  });
}

// The walk ends at the first superclass from which on no word can change any more, so a deep class
// visits only a few.
void announce_to_supertypes(Thread& thread, Class& type) {
  const auto announce_to = [&](Class* super) {
    set_flag(thread, super->has_subtype);
    if (!type.is_abstract()) announce_concrete(thread, *super, type);
  };
  std::ranges::for_each(type.linkage->all_interfaces, announce_to);
  Class* first_settled = nullptr;
  for (Class* super = type.super;
       super != nullptr && !load_acquire(super->linkage->are_subtype_words_final);
       super = super->super) {
    announce_to(super);
    if (!code::has_settled_at(super->concrete_subtype, Class::kMany)) {
      first_settled = nullptr;
    } else if (first_settled == nullptr) {
      first_settled = super;
    }
  }
  if (first_settled != nullptr)
    store_release(first_settled->linkage->are_subtype_words_final, true);
}

void announce_interface_selections(Thread& thread, const SecondarySuper& entry) {
  for (Method& method : entry.type->methods) {
    if (method.dispatch_index == kNoDispatchIndex) continue;
    if (entry.methods.get()[method.dispatch_index] != &method)
      set_flag(thread, method.is_overridden);
  }
}

}  // namespace

Throws<void> plan_vtable(Thread& thread, const classfile::ClassFile& file, const Class* super,
                         const Package& package, VtablePlan& plan) {
  const bool is_interface = file.flags.is_interface();
  const classfile::ConstantPool pool = file.pool();
  plan.length = super == nullptr || is_interface ? 0 : super->vtable_length;
  plan.dispatch_indices.assign(file.methods.size(), kNoDispatchIndex);
  plan.method_keys.reserve(file.methods.size());
  VtablePlanner planner{file, super, package, plan};
  for (uint32_t position = 0; position < file.methods.size(); ++position) {
    const classfile::MethodInfo& info = file.methods[position];
    const Signature signature{pool.utf8(info.name), pool.utf8(info.descriptor)};
    plan.method_keys.push_back(signature.key);
    if (!is_overridable(info.flags.bits, signature.name)) continue;

    const Method* forbidden = nullptr;
    if (is_interface) {
      plan.dispatch_indices[position] = plan.itable_length++;
      forbidden = find_declared_method(*super, signature);
    } else {
      forbidden = planner.add(position, signature);
    }
    if (forbidden != nullptr && forbidden->is_final() && !forbidden->is_private()) {
      return thread.raise(Error::kIncompatibleClassChange,
                          "class {} overrides final method {}.{}{}",
                          classfile::dotted_name(file.name()), forbidden->holder->external_name(),
                          signature.name, signature.descriptor);
    }
  }
  if (plan.length > kNoDispatchIndex) {
    return thread.raise(Error::kLinkage, "class {} has more than {} virtual methods",
                        classfile::dotted_name(file.name()), kNoDispatchIndex);
  }
  return {};
}

bool fill_vtable(Class& type, const VtablePlan& plan) {
  const bool inherits = type.super != nullptr && !type.is_interface();
  if (inherits) std::ranges::copy(near_vtable(*type.super), near_vtable(type).begin());
  const auto is_near = [](VtablePlan::Slot slot) { return Class::is_near_slot(slot.index); };
  if (!std::ranges::all_of(plan.slots, is_near)) {
    LinkSpan<Link<Method>> far;
    if (!type.arena->make_array(far, type.vtable_length - kNearVtableLength)) return false;
    if (inherits) std::ranges::copy(far_vtable(*type.super), far.begin());
    type.far_vtable = far.data();
  } else if (inherits) {
    type.far_vtable = type.super->far_vtable;
  }
  for (const auto [index, method] : plan.slots) type.vtable_slot(index) = &type.methods[method];
  return true;
}

Throws<void> fill_itables(Thread& thread, Class& type) {
  if (type.is_interface() || type.super == nullptr) return {};
  bool is_consistent = true;
  for_each_override(type, [&](const Method& overridden, const Method& own) {
    is_consistent =
        is_consistent && constrain_override(thread, type, own, overridden, Source::kSuperclass);
  });
  if (!is_consistent) return thread.thrown();

  InterfaceMethods interface_methods{type};
  std::vector<Link<Method>> selected;
  for (SecondarySuper& entry : secondary_entries(type)) {
    if (entry.type == nullptr || entry.type->linkage->itable_length == 0) continue;
    if (!fill_itable(thread, type, interface_methods, entry, selected)) return thread.thrown();
  }
  return {};
}

std::string describe_conflict(const std::vector<Method*>& defaults) {
  std::string text = "Conflicting default methods:";
  for (const Method* method : defaults) {
    text += format(" {}.{}", method->holder->name->text(), method->name->text());
  }
  return text;
}

void for_each_table_method(const Class& type, FunctionRef<void(Method&)> visit) {
  const auto visit_all = [&](std::span<const Link<Method>> table) {
    for (Method* method : table) {
      if (method != nullptr) visit(*method);
    }
  };
  visit_all(near_vtable(type));
  visit_all(far_vtable(type));
  for (const SecondarySuper& entry : secondary_entries(type)) {
    if (entry.methods != nullptr)
      visit_all({entry.methods.get(), entry.type->linkage->itable_length});
  }
}

void list_dispatch_tables(Inventory& inventory, const Class& type) {
  for (const Link<Method>& slot : near_vtable(type)) inventory.add_links_in(slot);
  inventory.add_array(far_vtable(type), RecordGroup::kTables);
  for (const SecondarySuper& entry : secondary_entries(type)) {
    if (entry.methods == nullptr) continue;
    inventory.add_array(std::span{entry.methods.get(), entry.type->linkage->itable_length},
                        RecordGroup::kTables);
  }
  for_each_table_method(type, [&](Method& method) {
    inventory.add(as_failed_selection(method), RecordGroup::kMethods);
  });
}

void announce_subtype(Thread& thread, Class& type) {
  if (type.is_interface()) return;
  if (!type.is_abstract()) announce_concrete(thread, type, type);
  if (type.super == nullptr) return;
  announce_to_supertypes(thread, type);
  // The methods that the superclass overrides were announced with the superclass.
  for_each_override(type, [&](Method& overridden, const Method& /*own*/) {
    set_flag(thread, overridden.is_overridden);
  });
  if (type.is_abstract()) return;
  for (const SecondarySuper& entry : secondary_entries(type)) {
    if (entry.methods != nullptr) announce_interface_selections(thread, entry);
  }
}

const FailedSelection* as_failed_selection(const Method& method) {
  const LinkSpan<Method>& declared = method.holder->methods;
  if (&method >= declared.begin() && &method < declared.end()) return nullptr;
  return reinterpret_cast<const FailedSelection*>(&method);
}

}  // namespace bromo::linker
