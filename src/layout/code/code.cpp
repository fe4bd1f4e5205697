#include "layout/code/code.h"

#include <algorithm>

#include "base/atomic.h"

namespace bromo {

namespace {

// The index of the site last found at each hash of a pc. Stack walks meet the same few sites again
// and again, and throwing through many frames takes a fifth less time for it. A hint is checked
// before it is used, so it may be stale or another thread's.
constinit uint16_t site_hints[4096];

}  // namespace

const Site* Code::site_at(Address pc) const {
  const Address offset = pc - start();
  uint16_t& hint = site_hints[pc % std::size(site_hints)];
  if (const uint16_t index = load_relaxed(hint);
      index < sites.size() && sites[index].pc_offset == offset) {
    return &sites[index];
  }
  const Site* site = std::partition_point(
      sites.begin(), sites.end(), [&](const Site& each) { return each.pc_offset < offset; });
  if (site == sites.end() || site->pc_offset != offset) return nullptr;
  store_relaxed(hint, static_cast<uint16_t>(site - sites.begin()));
  return site;
}

Address Code::jump_target(uint32_t key) const {
  const JumpTableEntry* entry =
      std::partition_point(jump_table.begin(), jump_table.end(),
                           [&](const JumpTableEntry& each) { return each.key < key; });
  return entry != jump_table.end() && entry->key == key ? start() + entry->pc_offset : 0;
}

}  // namespace bromo
