// The operations of a NameTable. Readers take no lock: entries are never removed, and a table that
// has been outgrown stays in its arena.
#pragma once

#include "linker/tables/linkage.h"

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

// The caller holds `tables_mutex`, has seen that the name is not there, and has made room.
template <typename T>
void place_named(NameTable<T>& table, T& entry) {
  uint32_t index = entry.name->hash;
  while (table.slots()[index & table.mask] != nullptr) ++index;
  store_release(table.slots()[index & table.mask], &entry);
  ++table.count;
}

// Makes room for `count` more entries. Returns false if the metadata space is full.
template <typename T>
[[nodiscard]] bool make_room_for_names(MetadataArena& arena, Link<NameTable<T>>& link,
                                       size_t count) {
  const size_t needed = 2 * (count + (link == nullptr ? 0 : link->count));
  size_t capacity = link == nullptr ? 0 : link->mask + size_t{1};
  if (needed <= capacity) return true;
  capacity = std::max<size_t>({8, capacity * 4, std::bit_ceil(needed)});
  auto* grown = static_cast<NameTable<T>*>(
      arena.allocate(sizeof(NameTable<T>) + capacity * sizeof(Link<T>), alignof(NameTable<T>)));
  if (grown == nullptr) return false;
  grown->mask = static_cast<uint32_t>(capacity - 1);
  for_each_named(link, [&](T& old) { place_named(*grown, old); });
  store_release(link, grown);
  return true;
}

}  // namespace bromo::linker
