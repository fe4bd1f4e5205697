// Finding a member of a large class by its key, without looking at the others.
#pragma once

#include <bit>

#include "layout/metadata/metadata_arena.h"

namespace bromo::linker {

// A hash table with linear probing. A slot holds a member's position plus one, or 0. The table is
// empty for a class with few members, which is searched in order.
using MemberIndex = LinkSpan<uint16_t>;

// Builds the index. `key_of` takes a member's position. Returns false if the metadata space is
// full.
template <typename KeyOf>
[[nodiscard]] bool index_members(MetadataArena& arena, MemberIndex& slots, uint32_t count,
                                 KeyOf key_of) {
  constexpr uint32_t kMostUnindexed = 64;
  if (count <= kMostUnindexed) return true;
  if (!arena.make_array(slots, std::bit_ceil(2 * count))) return false;
  const size_t mask = slots.size() - 1;
  for (uint32_t position = 0; position < count; ++position) {
    size_t slot = key_of(position) & mask;
    while (slots[slot] != 0) slot = (slot + 1) & mask;
    slots[slot] = static_cast<uint16_t>(position + 1);
  }
  return true;
}

// Returns the member with that key for which `matches` holds, or null. The index is not empty.
template <typename Member, typename Matches>
Member* find_indexed(MemberIndex index, LinkSpan<Member> members, uint32_t key, Matches matches) {
  const size_t mask = index.size() - 1;
  for (size_t slot = key & mask; index[slot] != 0; slot = (slot + 1) & mask) {
    Member& member = members[index[slot] - 1];
    if (matches(member)) return &member;
  }
  return nullptr;
}

}  // namespace bromo::linker
