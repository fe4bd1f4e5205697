#include "cache/snapshot/selection.h"

#include <algorithm>
#include <cstring>

#include "base/format.h"
#include "cache/snapshot/allow_list.h"
#include "cache/snapshot/initializer_audit.h"
#include "cache/snapshot/unfit_objects.h"
#include "linker/classes/members.h"
#include "linker/loaders/loaders.h"
#include "linker/loading/loading.h"
#include "linker/snapshot/snapshot_preparation.h"
#include "linker/tables/library_members.h"
#include "linker/tables/linkage.h"
#include "linker/tables/strings.h"
#include "linker/tables/well_known.h"

namespace bromo::cache {
namespace {

// The fields of a mirror that the VM sets. The others are the library's caches.
constexpr std::string_view kMirrorFields[] = {"<constants>", "classData", "componentType",
                                              "module"};

class Selector {
 public:
  Selection run(std::span<const Ref> roots) {
    for (Class* type = linker::boot_loader().first_class; type != nullptr;
         type = type->next_in_loader) {
      if (is_left_for_agents(linker::element_class(*type))) continue;
      if (linker::outlives_run(module_of(*type))) candidates_.push_back(type);
    }
    std::ranges::reverse(candidates_);
    for (Class* type : candidates_) clear_mirror(*type);
    drop_unfit_objects();
    if (!result_.errors.empty()) return std::move(result_);
    gather(roots);
    check_identities();
    for (const Class* type : result_.classes) {
      if (result_.initialized.contains(type)) result_.errors += varying_reads_of(*type);
    }
    return std::move(result_);
  }

 private:
  struct ClearedStatic {
    const Field* field;
    Ref object;
  };

  static bool stays_in(const Field& field) {
    const Class& holder = *field.holder;
    if (holder.is_hidden || is_listed(holder) || is_archive_field(field)) return true;
    return field.is_final() && can_stay_initialized(holder);
  }

  void clear_mirror(const Class& type) {
    for (const Field& field : linker::well_known.mirror->fields) {
      if (field.is_static() || field.kind != ValueKind::kReference) continue;
      if (std::ranges::count(kMirrorFields, field.name->text()) == 0) {
        type.mirror.field<Ref>(field.offset) = {};
      }
    }
    for (const Field& field : type.fields) {
      if (!field.is_static() || stays_in(field)) continue;
      if (is_static_reference(field)) cleared_.push_back({&field, static_slot(field)});
      std::memset(&type.mirror.field<std::byte>(field.offset), 0, size_in_bytes(field.kind));
    }
  }

  template <typename Visit>
  void for_each_listed_static(Visit visit) const {
    for (const Class* type : candidates_) {
      if (!is_listed(*type)) continue;
      for (const Field& field : type->fields) {
        if (is_static_reference(field) && !static_slot(field).is_null()) visit(field);
      }
    }
  }

  void drop_unfit_objects() {
    std::vector<Ref> roots;
    for_each_listed_static([&](const Field& field) { roots.push_back(static_slot(field)); });
    for (const Class* type : candidates_) {
      std::ranges::remove_copy(constants_of(*type), std::back_inserter(roots), Ref{});
    }
    const UnfitObjects unfit{roots};
    for_each_listed_static([&](const Field& field) {
      if (unfit.contains(static_slot(field)))
        report_error(field, unfit.explain(static_slot(field)));
    });
    for (const Class* type : candidates_) {
      // Other modules' classes may have to go, and so must not be found from anything else.
      const bool is_in_base =
          type->linkage != nullptr && module_of(*type).name->text() == "java.base";
      for (Ref& constant : constants_of(*type)) {
        if (constant.is_null() || &class_of(constant) == linker::well_known.string) continue;
        if (!is_in_base || unfit.contains(constant)) constant = {};
      }
    }
  }

  void gather(std::span<const Ref> given_roots) {
    std::vector<Ref> roots;
    for (Class* type : candidates_) {
      if (!linker::element_class(*type).is_hidden) roots.push_back(type->mirror);
    }
    roots.insert(roots.end(), given_roots.begin(), given_roots.end());
    // An instance of a hidden class keeps its class alive without a reference.
    for (size_t known = 0; known != roots.size();) {
      known = roots.size();
      result_.objects = reachable_from(roots, [](Ref) { return true; });
      kept_.clear();
      for (const Ref object : result_.objects) kept_.insert(object.bits());
      for (const Ref object : result_.objects) {
        const Ref mirror = class_of(object).mirror;
        if (kept_.insert(mirror.bits()).second) roots.push_back(mirror);
      }
    }
    for (Class* type : candidates_) {
      if (kept_.contains(type->mirror.bits())) result_.classes.push_back(type);
    }
    for (const Class* type : result_.classes) {
      if (type->is_hidden || is_listed(*type)) keep_initialized(type);
    }
    for (const Ref object : result_.objects) {
      keep_initialized(&class_of(object));
      keep_initialized(class_assumed_by(object));
      const Class& subject = is_mirror(object) ? class_from_mirror(object) : class_of(object);
      if (!subject.loader->is_boot()) {
        result_.errors += format("{} is not the boot loader's\n", subject.external_name());
      }
    }
  }

  void keep_initialized(const Class* type) {
    if (type == nullptr || type->linkage == nullptr || result_.initialized.contains(type) ||
        !can_stay_initialized(*type)) {
      return;
    }
    result_.initialized.insert(type);
    if (type->is_interface()) return;
    keep_initialized(type->super);
    for (const Class* interface : type->linkage->all_interfaces) {
      if (interface->linkage->declares_instance_bodies) keep_initialized(interface);
    }
  }

  // An initialiser that runs again would make a second copy of such an object. It gets the same
  // mirror, interned string, method type or lambda.
  void check_identities() {
    tsl::robin_set<uint32_t> owned;
    for (const Class* type : result_.classes) {
      for (const Field& field : type->fields) {
        if (is_static_reference(field)) owned.insert(static_slot(field).bits());
      }
    }
    for (const auto& [field, object] : cleared_) {
      if (!kept_.contains(object.bits()) || owned.contains(object.bits()) || is_mirror(object) ||
          class_of(object).is_hidden || borrows_its_objects(*field->holder) ||
          linker::is_interned_string(object) || library::method_type_class.is_instance(object)) {
        continue;
      }
      report_error(*field, format(" holds a kept {}", class_of(object).external_name()));
    }
  }

  void report_error(const Field& field, const std::string& rest) {
    result_.errors += format("{}.{}{}\n", field.holder->external_name(), field.name->text(), rest);
  }

  std::vector<Class*> candidates_;  // Oldest first.
  std::vector<ClearedStatic> cleared_;
  tsl::robin_set<uint32_t> kept_;
  Selection result_;
};

}  // namespace

Selection select_for_snapshot(std::span<const Ref> roots) { return Selector{}.run(roots); }

}  // namespace bromo::cache
