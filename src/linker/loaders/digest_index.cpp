#include "linker/loaders/digest_index.h"

#include <tsl/robin_map.h>

#include "linker/loaders/loaders.h"
#include "linker/tables/linkage.h"

namespace bromo::linker {
namespace {

// Null until the first search, which most short runs never make.
tsl::robin_map<uint64_t, Class*>* by_digest = nullptr;

// Enough for the snapshot's classes and those of a small program.
constexpr size_t kFirstBucketCount = 16'384;

void index_all_classes() {
  if (by_digest != nullptr) return;
  by_digest = new tsl::robin_map<uint64_t, Class*>(kFirstBucketCount);
  for (const Loader* loader = &boot_loader(); loader != nullptr; loader = loader->next) {
    for (Class* type = loader->first_class; type != nullptr; type = type->next_in_loader) {
      by_digest->try_emplace(type->digest, type);
    }
  }
}

}  // namespace

void index_classes_by_digest() {
  const MutexLock lock{tables_mutex};
  index_all_classes();
}

Class* find_class_by_digest(uint64_t digest) {
  const MutexLock lock{tables_mutex};
  index_all_classes();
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
