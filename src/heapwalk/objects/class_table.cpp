#include "heapwalk/objects/class_table.h"

#include <algorithm>

#include "layout/metadata/vm_descriptor.h"

namespace bromo::heapwalk {
namespace {

template <typename T>
bool is_metadata(const T* start, size_t count = 1) {
  const size_t limit = vm_descriptor().committed_bytes[raw(Space::kMetadata)];
  const size_t offset = address_of(start) - address_space.metadata_space;
  return count == 0 || (offset < limit && count * sizeof(T) <= limit - offset);
}

bool is_symbol(const Symbol* symbol) {
  return is_metadata(symbol) && is_metadata(symbol->c_str(), size_t{symbol->length()} + 1) &&
         symbol->c_str()[symbol->length()] == 0;
}

bool is_kind(ValueKind kind) {
  return kind >= ValueKind::kBoolean && kind <= ValueKind::kReference;
}

bool has_sound_fields(const Class& type) {
  if (!is_metadata(type.fields.data(), type.fields.size()) ||
      !is_metadata(type.reference_runs.data(), type.reference_runs.size())) {
    return false;
  }
  const auto ends_by = [](ReferenceRun run, uint32_t end) {
    return run.count == 0 || run.offset + size_t{run.count} * sizeof(Ref) <= end;
  };
  // Statics are laid out just before the mirror is made.
  const auto is_sound = [&](const Field& field) {
    const size_t end = size_t{field.offset} + size_in_bytes(field.kind);
    return is_kind(field.kind) && is_symbol(field.name) &&
           (field.is_static() ? type.statics_end == 0 || end <= type.statics_end
                              : end <= type.fields_end);
  };
  return ends_by(type.static_references, type.statics_end) &&
         std::ranges::all_of(type.reference_runs,
                             [&](ReferenceRun run) { return ends_by(run, type.fields_end); }) &&
         std::ranges::all_of(type.fields, is_sound);
}

bool has_sound_names(const Class& type) {
  if (!is_symbol(type.name) || !is_metadata(type.loader.get()) ||
      !is_metadata(type.package.get()) || !is_metadata(type.package->module.get())) {
    return false;
  }
  const Module& module = module_of(type);
  return (module.name == nullptr || is_symbol(module.name)) &&
         (module.version == nullptr || is_symbol(module.version));
}

}  // namespace

ClassTable::ClassTable()
    : verdicts_(std::min(vm_descriptor().committed_bytes[raw(Space::kClasses)], kClassSpaceBytes) >>
                kClassGranuleShift) {}

const Class* ClassTable::find(const Class* candidate) {
  const Class* type = candidate == nullptr ? nullptr : find(candidate->id());
  return type == candidate ? type : nullptr;
}

void ClassTable::judge(ClassId id) {
  verdicts_[raw(id)] = Verdict::kUnsound;  // That ends a cycle of supertypes.
  const Class& type = Class::from_id(id);
  const auto is_null_or_class = [&](const Class* other) {
    return other == nullptr || find(other) != nullptr;
  };
  const bool is_sound =
      type.kind <= ClassKind::kPrimitive && (!type.is_array() || is_kind(type.element_kind)) &&
      (type.kind == ClassKind::kReferenceArray) ==
          (type.is_array() && type.element_kind == ValueKind::kReference) &&
      has_sound_names(type) && has_sound_fields(type) && is_null_or_class(type.super) &&
      (type.super == nullptr || type.is_array() || type.super->fields_end <= type.fields_end) &&
      is_null_or_class(type.component) &&
      (type.is_array() || is_metadata(type.interfaces.data(), type.interfaces.size()));
  if (is_sound) verdicts_[raw(id)] = Verdict::kSound;
}

bool ClassTable::for_each_loaded(FunctionRef<void(const Class&)> visit) {
  size_t steps_left = 2 * id_limit();  // More would be a cycle.
  bool is_whole = true;
  for (const Loader* loader = vm_descriptor().boot_loader; loader != nullptr;
       loader = loader->next) {
    if (!is_metadata(loader) || steps_left-- == 0) return false;
    for (const Class* type = loader->first_class; type != nullptr; type = type->next_in_loader) {
      if (raw(type->id()) >= id_limit() || steps_left-- == 0) return false;
      if (find(type) != nullptr) {
        visit(*type);
      } else {
        is_whole = false;
      }
    }
  }
  return is_whole;
}

}  // namespace bromo::heapwalk
