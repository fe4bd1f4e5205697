#include "linker/class_digests.h"

#include <tsl/robin_map.h>

#include "base/digest.h"
#include "linker/linkage.h"

namespace bromo::linker {
namespace {

// Null until the first search, which most short runs never make.
tsl::robin_map<uint64_t, Class*>* by_digest = nullptr;

void index_all_classes() {
  by_digest = new tsl::robin_map<uint64_t, Class*>;
  for (const Loader* loader = &boot_loader(); loader != nullptr; loader = loader->next) {
    for (Class* type = loader->first_class; type != nullptr; type = type->next_in_loader) {
      by_digest->try_emplace(type->digest, type);
    }
  }
}

}  // namespace

uint64_t compute_digest(const Class& type, const ClassParts& parts) {
  uint64_t sum = digest_numbers(digest(std::as_bytes(parts.file->bytes)),
                                type.super == nullptr ? 0 : type.super->digest, type.loader->kind,
                                type.is_hidden, type.is_privileged, type.has_finalizer,
                                type.trusts_final_fields, type.fields_end, type.statics_end);
  for (const Class* interface : type.interfaces) sum = digest_numbers(sum, interface->digest);
  // What overrides a package-private method depends on the loaders too.
  sum = digest(std::as_bytes(std::span{parts.vtable.slots}), sum);
  return digest(std::as_bytes(std::span{parts.vtable.dispatch_indices}), sum);
}

uint64_t compute_synthetic_digest(const Class& type) {
  return digest_numbers(type.kind, type.element_kind, type.is_array() ? type.component->digest : 0);
}

Class* find_class_by_digest(uint64_t digest) {
  const MutexLock lock{tables_mutex};
  if (by_digest == nullptr) index_all_classes();
  const auto found = by_digest->find(digest);
  return found == by_digest->end() ? nullptr : found->second;
}

void index_by_digest(Class& type) {
  if (by_digest != nullptr) (*by_digest)[type.digest] = &type;
}

void unindex_by_digest(const Class& type) {
  if (by_digest == nullptr) return;
  const auto found = by_digest->find(type.digest);
  if (found != by_digest->end() && found->second == &type) by_digest->erase(found);
}

}  // namespace bromo::linker
