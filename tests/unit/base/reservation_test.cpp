#include "base/os/reservation.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <span>

namespace bromo {
namespace {

Address free_addresses(size_t bytes) {
  const Address start = os::map_memory(bytes, os::Access::kNone);
  os::unmap_memory(start, bytes);
  return start;
}

TEST(Reservation, GrowsInPlaceUpToItsSize) {
  Reservation area = Reservation::anywhere(8 * kMiB);
  ASSERT_TRUE(area.commit(1));
  *at_address<char>(area.start()) = 1;
  EXPECT_DEATH(*at_address<volatile char>(area.start() + kMiB) = 1, "");
  ASSERT_TRUE(area.commit(8 * kMiB));
  EXPECT_EQ(*at_address<char>(area.start()), 1);
  EXPECT_EQ(*at_address<char>(area.start() + 8 * kMiB - 1), 0);
  EXPECT_FALSE(area.commit(8 * kMiB + 1));
  area.discard(0, SIZE_MAX);
  EXPECT_EQ(*at_address<char>(area.start()), 0);
  area.release();
}

TEST(Reservation, DiscardsExactlyItsRangeWhateverThePageSize) {
  const size_t page = os::page_bytes();
  Reservation area = Reservation::anywhere(4 * page);
  ASSERT_TRUE(area.commit(4 * page));
  const std::span bytes{at_address<char>(area.start()), 4 * page};
  for (const size_t offset : {page, page - 8}) {
    for (const size_t count : {size_t{4}, page, 2 * page + 16}) {
      std::ranges::fill(bytes, 1);
      area.discard(offset, count);
      EXPECT_EQ(static_cast<size_t>(std::ranges::count(bytes, 0)), count);
      EXPECT_EQ(std::ranges::count(bytes.subspan(offset, count), 1), 0);
    }
  }
  area.release();
}

TEST(Reservation, AnUnclaimedOneStopsAtWhatIsInItsWay) {
  const Address start = free_addresses(4 * kMiB);
  Reservation area = Reservation::unclaimed_at(start, 4 * kMiB, {});
  Reservation other = Reservation::at(start + kMiB, kMiB, {});
  ASSERT_FALSE(other.empty());
  EXPECT_TRUE(area.commit(kMiB));
  EXPECT_FALSE(area.commit(kMiB + 1));
  other.release();
  EXPECT_TRUE(area.commit(4 * kMiB));
  area.release();
  EXPECT_TRUE(os::is_unmapped(start, 4 * kMiB));
}

}  // namespace
}  // namespace bromo
