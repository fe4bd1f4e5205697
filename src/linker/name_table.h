// The operations of a NameTable. Readers take no lock: entries are never removed, and a table that
// has been outgrown stays in its arena.
#pragma once

#include "linker/linkage.h"

namespace bromo::linker {

template <typename T>
T* find_named(const Link<NameTable<T>>& link, std::string_view name) {
  const NameTable<T>* table = load_acquire(link);
  if (table == nullptr) return nullptr;
  const uint32_t hash = hash_text(name);
  for (uint32_t index = hash;; ++index) {
    T* entry = load_acquire(table->slots()[index & table->mask]);
    if (entry == nullptr) return nullptr;
    if (entry->name->hash == hash && entry->name->text() == name) return entry;
  }
}

template <typename T, typename Visit>
void for_each_named(const Link<NameTable<T>>& link, Visit visit) {
  const NameTable<T>* table = load_acquire(link);
  if (table == nullptr) return;
  for (uint32_t index = 0; index <= table->mask; ++index) {
    if (T* entry = load_acquire(table->slots()[index])) visit(*entry);
  }
}

template <typename T>
void place_named(NameTable<T>& table, T& entry) {
  uint32_t index = entry.name->hash;
  while (table.slots()[index & table.mask] != nullptr) ++index;
  store_release(table.slots()[index & table.mask], &entry);
  ++table.count;
}

// The caller holds `tables_mutex`, and has seen that the name is not there.
template <typename T>
void add_named(MetadataArena& arena, Link<NameTable<T>>& link, T& entry) {
  if (link == nullptr || link->count * 2 > link->mask) {
    const uint32_t capacity = link == nullptr ? 8 : (link->mask + 1) * 4;
    auto* grown = static_cast<NameTable<T>*>(
        arena.allocate(sizeof(NameTable<T>) + capacity * sizeof(Link<T>)));
    grown->mask = capacity - 1;
    for_each_named(link, [&](T& old) { place_named(*grown, old); });
    store_release(link, grown);
  }
  place_named(*link, entry);
}

}  // namespace bromo::linker
