// The data that these tests share is plain, so ThreadSanitizer checks the ordering that each
// structure promises.
#include <gtest/gtest.h>

#include <algorithm>
#include <random>

#include "base/check.h"
#include "base/os/os.h"
#include "concurrency/racing.h"
#include "layout/metadata/address_space.h"
#include "layout/metadata/metadata_arena.h"
#include "threads/safepoint.h"

namespace bromo {
namespace {

constexpr uint32_t kRounds = 500;

class Concurrently : public testing::Test {
 protected:
  Concurrently() { BROMO_CHECK(reserve_address_space()); }
  ~Concurrently() override { self.detach(); }

  Thread& self = Thread::attach();
};

bool is_all(std::span<const uint8_t> bytes, uint32_t value) {
  return std::ranges::all_of(bytes, [&](uint8_t each) { return each == value; });
}

TEST_F(Concurrently, FreedBlocksGoToOneThreadAtATime) {
  const size_t used = used_bytes(Space::kMetadata);
  race([](Thread& /*thread*/, uint32_t number) {
    std::minstd_rand random{number + 1};
    for (uint32_t round = 0; round < kRounds; ++round) {
      const size_t bytes = 1 + random() % 1000;
      const std::span block{at_address<uint8_t>(allocate_block(Space::kMetadata, bytes)), bytes};
      ASSERT_TRUE(is_all(block, 0));
      std::ranges::fill(block, number + 1);
      os::yield();
      ASSERT_TRUE(is_all(block, number + 1));
      free_block(Space::kMetadata, address_of(block.data()), bytes);
    }
  });
  EXPECT_EQ(used_bytes(Space::kMetadata), used);
}

TEST_F(Concurrently, AnArenaGivesEachThreadBytesOfItsOwn) {
  MetadataArena& arena = *MetadataArena::create();
  race([&](Thread& /*thread*/, uint32_t number) {
    std::vector<std::span<uint8_t>> arrays;
    for (uint32_t round = 0; round < kRounds; ++round) {
      LinkSpan<uint8_t> array;
      ASSERT_TRUE(arena.make_array(array, round));
      std::ranges::fill(arrays.emplace_back(array.span()), number + 1);
    }
    for (const std::span<uint8_t> array : arrays) ASSERT_TRUE(is_all(array, number + 1));
  });
  arena.destroy();
}

// A thread counts while it runs; whoever stops the world takes what all have counted.
TEST_F(Concurrently, EveryThreadMayStopTheWorld) {
  uint32_t counts[kRacerCount] = {};
  uint32_t taken = 0;
  race([&](Thread& thread, uint32_t number) {
    for (uint32_t round = 1; round <= kRounds; ++round) {
      thread.poll();
      ++counts[number];
      if (round % 5 == 0) {
        const WorldStop stop{thread, "test"};
        for (uint32_t& count : counts) taken += std::exchange(count, 0);
      } else if (round % 2 == 0) {
        const BlockedScope in_native{thread, ThreadState::kNative};
        os::yield();
      }
    }
  });
  EXPECT_EQ(taken, kRacerCount * kRounds);
}

TEST_F(Concurrently, HandshakesMeetThreadsThatComeAndGo) {
  race([&](Thread& thread, uint32_t number) {
    for (uint32_t round = 0; round < kRounds / 10; ++round) {
      if (number == 0) {
        race([](Thread& passer, uint32_t /*number*/) {
          passer.push_lock({Ref::from_bits(1), 0});
          passer.poll();
          --passer.lock_top;
        });
        continue;
      }
      const ThreadListScope list{thread};
      for (Thread* target = first_thread(); target != nullptr; target = target->next) {
        const ThreadStop stop{thread, *target};
        ASSERT_LE(target->lock_depth(), 1U);
      }
    }
  });
}

TEST_F(Concurrently, AParkerPassesOnWhatWasWrittenBeforeTheGrant) {
  Parker turns[kRacerCount];
  uint32_t passes = 0;
  turns[0].unpark();
  race([&](Thread& /*thread*/, uint32_t number) {
    for (uint32_t round = 0; round < kRounds; ++round) {
      while (!turns[number].park(os::kNoDeadline)) {
      }
      EXPECT_EQ(passes++ % kRacerCount, number);
      turns[(number + 1) % kRacerCount].unpark();
    }
  });
  EXPECT_EQ(passes, kRacerCount * kRounds);
}

}  // namespace
}  // namespace bromo
