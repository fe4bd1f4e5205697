#include "layout/metadata/address_space.h"

#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>

#include <algorithm>
#include <cstring>

#include "base/check.h"
#include "layout/metadata/metadata_arena.h"

namespace bromo {
namespace {

bool is_filled_with(Address block, size_t bytes, uint8_t value) {
  const auto* first = at_address<uint8_t>(block);
  return std::all_of(first, first + bytes, [&](uint8_t each) { return each == value; });
}

TEST(AddressSpace, LiesBelowTheHeap) {
  BROMO_CHECK(reserve_address_space());
  EXPECT_LE(address_space.metadata_space + kMetadataSpaceBytes, window_base + 2 * kGiB);
  EXPECT_EQ(code_at(address_space.class_space), nullptr);
}

TEST(AddressSpace, MergesFreedNeighbours) {
  BROMO_CHECK(reserve_address_space());
  const Address first = allocate_block(Space::kCode, kMiB);
  const Address second = allocate_block(Space::kCode, kMiB);
  ASSERT_EQ(second, first + kMiB);
  const size_t committed = committed_bytes(Space::kCode);
  free_block(Space::kCode, first, kMiB);
  free_block(Space::kCode, second, kMiB);
  const Address merged = allocate_block(Space::kCode, 2 * kMiB);
  EXPECT_EQ(committed_bytes(Space::kCode), committed);
  free_block(Space::kCode, merged, 2 * kMiB);
}

TEST(AddressSpace, RefusesWhatCannotFit) {
  BROMO_CHECK(reserve_address_space());
  EXPECT_EQ(allocate_block(Space::kClasses, kClassSpaceBytes), 0U);
}

RC_GTEST_PROP(AddressSpace, BlocksAreZeroedAndDisjoint, (const std::vector<uint16_t>& requests)) {
  BROMO_CHECK(reserve_address_space());
  struct Block {
    Address start;
    size_t bytes;
    uint8_t mark;
  };
  const size_t used = used_bytes(Space::kClasses);
  std::vector<Block> live;
  const auto free_last = [&] {
    RC_ASSERT(is_filled_with(live.back().start, live.back().bytes, live.back().mark));
    free_block(Space::kClasses, live.back().start, live.back().bytes);
    live.pop_back();
  };
  for (const uint16_t request : requests) {
    if (request % 3 == 0 && !live.empty()) {
      std::swap(live[request % live.size()], live.back());
      free_last();
      continue;
    }
    const size_t bytes = request + 1U;
    const Block block{allocate_block(Space::kClasses, bytes), bytes,
                      static_cast<uint8_t>(request | 1)};
    RC_ASSERT(is_filled_with(block.start, bytes, 0));
    std::memset(at_address<void>(block.start), block.mark, bytes);
    live.push_back(block);
  }
  while (!live.empty()) free_last();
  RC_ASSERT(used_bytes(Space::kClasses) == used);
}

RC_GTEST_PROP(MetadataArena, GivesEverythingBack, (const std::vector<uint16_t>& sizes)) {
  BROMO_CHECK(reserve_address_space());
  const size_t used = used_bytes(Space::kMetadata);
  MetadataArena& arena = *MetadataArena::create();
  for (const uint16_t size : sizes) {
    const Address memory = address_of(arena.allocate(size));
    RC_ASSERT(memory % 8 == 0U);
    RC_ASSERT(is_filled_with(memory, size, 0));
    std::memset(at_address<void>(memory), 0xFF, size);
  }
  arena.destroy();
  RC_ASSERT(used_bytes(Space::kMetadata) == used);
}

}  // namespace
}  // namespace bromo
