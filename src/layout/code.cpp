#include "layout/code.h"

#include <algorithm>

namespace bromo {

const Site* Code::site_at(Address pc) const {
  const Address offset = pc - start();
  const Site* site = std::partition_point(
      sites.begin(), sites.end(), [&](const Site& each) { return each.pc_offset < offset; });
  return site != sites.end() && site->pc_offset == offset ? site : nullptr;
}

Address Code::jump_target(uint32_t key) const {
  const JumpTableEntry* entry =
      std::partition_point(jump_table.begin(), jump_table.end(),
                           [&](const JumpTableEntry& each) { return each.key < key; });
  return entry != jump_table.end() && entry->key == key ? start() + entry->pc_offset : 0;
}

}  // namespace bromo
