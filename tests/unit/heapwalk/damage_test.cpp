// Kinds of damage that the fuzzer of core files has found.
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "base/check.h"
#include "heapwalk/objects/heap_reader.h"
#include "layout/metadata/address_space.h"

namespace bromo::heapwalk {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

class OwnMemory final : public Memory {
 public:
  bool read(Address from, void* to, size_t bytes) override {
    std::memcpy(to, at_address<void>(from), bytes);
    bytes_read += bytes;
    return true;
  }
  bool fetch(RegionIndex /*region*/) override { return false; }
  bool attempt(FunctionRef<void()> /*action*/) override { return false; }

  size_t bytes_read = 0;
};

TEST(Damage, ARangeThatEndsInsideAnElementIsNotRead) {
  const uint32_t words[] = {1, 2, 3};
  OwnMemory memory;
  std::vector<uint32_t> copy;
  EXPECT_FALSE(memory.read_range(words, at_address<uint32_t>(address_of(words) + 7), copy));
  EXPECT_FALSE(memory.read_range(words + 1, words, copy));
  EXPECT_EQ(memory.bytes_read, 0U);
  EXPECT_TRUE(memory.read_range(words, words + 2, copy));
  EXPECT_THAT(copy, ElementsAre(1, 2));
}

TEST(Damage, ARegionOfNoKindCountsAsOld) {
  BROMO_CHECK(reserve_address_space());
  const RegionKind kinds[] = {RegionKind::kEden, RegionKind{57}};
  const Region regions[2]{};
  vm_descriptor().heap = {.capacity = 2, .kinds = kinds, .regions = regions};
  OwnMemory memory;
  Caveats caveats;
  const HeapReader heap{memory, caveats};
  EXPECT_EQ(heap.kind(kFirstRegion), RegionKind::kEden);
  EXPECT_EQ(heap.kind(kFirstRegion + 1), RegionKind::kOld);
  EXPECT_THAT(caveats, ElementsAre(HasSubstr("table of regions is damaged")));
}

}  // namespace
}  // namespace bromo::heapwalk
