#include "layout/metadata/context_profile.h"

#include <algorithm>

#include "layout/metadata/metadata_arena.h"
#include "layout/metadata/metadata_limit.h"

namespace bromo {
namespace {

template <typename T>
T* allocate_for(const Method& method) {
  return spares_metadata_reserve(sizeof(T)) ? method.keeper().arena->make<T>() : nullptr;
}

template <typename Record>
Record* add_record(const Method& method, Link<Record>& list, uint32_t key) {
  auto* record = allocate_for<Record>(method);
  if (record == nullptr) return nullptr;
  record->next = list;
  record->key = key;
  store_release(list, record);
  return record;
}

}  // namespace

// Now and then a class without a row takes that of the rarest, if the classes without rows are much
// more frequent. The more frequent such a class is, the likelier it is to be the one.
void ContextClasses::count(ClassId id) {
  constexpr uint32_t kMissesPerEviction = 61;
  constexpr uint32_t kMissesPerRarestHit = 4;
  const auto add = [](uint32_t& counter, uint32_t amount) {
    store_relaxed(counter, load_relaxed(counter) + amount);
  };
  const auto hits = [](const TypeProfile::Row& row) { return load_relaxed(row.count); };
  for (TypeProfile::Row& row : rows) {
    if (load_relaxed(row.id) == id) return add(row.count, 1);
  }
  TypeProfile::Row& rarest = *std::ranges::min_element(rows, {}, hits);
  if (hits(rarest) != 0) {
    add(others, 1);
    const uint32_t misses = load_relaxed(others);
    if (misses % kMissesPerEviction != 0 || misses / kMissesPerRarestHit < hits(rarest)) return;
    add(others, hits(rarest) - 1);
  }
  store_relaxed(rarest.id, id);
  store_relaxed(rarest.count, 1);
}

ContextProfile* ensure_context_profile(Method& method) {
  Profile* profile = ensure_profile(method);
  if (profile == nullptr) return nullptr;
  if (profile->contexts == nullptr)
    store_release(profile->contexts, allocate_for<ContextProfile>(method));
  return profile->contexts;
}

ContextCounts* add_context_counts(Method& method, uint32_t key) {
  return add_record(method, context_profile_of(method)->counts, key);
}

ContextClasses* add_context_classes(Method& method, uint32_t key) {
  return add_record(method, context_profile_of(method)->classes, key);
}

}  // namespace bromo
