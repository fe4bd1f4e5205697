// Headers, forwarding, bitmaps, tasks and sizes.
#include <rapidcheck.h>

#include <set>

#include "heap/work/work_pool.h"
#include "layout/objects/copy_forwarding.h"
#include "layout/objects/slide_forwarding.h"
#include "layout/shapes/object_shape.h"
#include "unit/heap/test_heap.h"

namespace bromo::heap {
namespace {

// References reach the top of kHeapLimit only at the coarsest alignment.
class CoarsestAlignment {
 public:
  CoarsestAlignment() { set_object_encoding(kCoarsestAlignment, true); }
  ~CoarsestAlignment() { set_object_encoding(kFinestAlignment, true); }
};

TEST(Header, FieldsAreIndependent) {
  EXPECT_TRUE(rc::check([] {
    const auto id = ClassId{*rc::gen::inRange(0U, 1U << 20)};
    const auto lock = LockState{*rc::gen::inRange<uint8_t>(0, 3)};
    const auto hash = HashState{*rc::gen::inRange<uint8_t>(0, 3)};
    const uint32_t bits = *rc::gen::inRange(0U, 256U);
    const Header header = Header{id}.with_collector_bits(bits).with(lock).with(hash);
    RC_ASSERT(header.class_id() == id && header.lock_state() == lock);
    RC_ASSERT(header.hash_state() == hash && header.collector_bits() == bits);
    RC_ASSERT(!header.is_forwarded());
  }));
}

void expect_forwarding_to_reach_every_address() {
  const auto forwarding = std::make_unique<CopyForwarding>();
  const auto region_for = [](uint32_t destination) {
    return region_of(window_base + heap_limit(reference_scale())) - 1 - 3 * destination;
  };
  for (uint32_t i = 0; !forwarding->is_full(); ++i) forwarding->add_destination(region_for(i));

  const auto round_trips = [&](uint32_t destination, size_t offset) {
    const Ref copy = Ref::at(start_of(region_for(destination)) + offset);
    const Header header = CopyForwarding::encode(destination, copy);
    return header.is_forwarded() && forwarding->decode(header) == copy;
  };
  EXPECT_TRUE(round_trips(0, kRegionBytes - object_alignment()));
  EXPECT_TRUE(round_trips(CopyForwarding::kMaxDestinations - 1, kRegionBytes - object_alignment()));
  EXPECT_TRUE(rc::check([&](uint32_t destination, uint32_t offset) {
    RC_ASSERT(round_trips(destination % CopyForwarding::kMaxDestinations, offset % kRegionBytes));
  }));
}

TEST(CopyForwarding, ReachesEveryAddressOfEveryDestination) {
  expect_forwarding_to_reach_every_address();
  const CoarsestAlignment coarsest;
  expect_forwarding_to_reach_every_address();
}

// The worst case: a block of 64 one-word objects that all grow, split anywhere between two regions.
TEST(SlideForwarding, KeepsTheHeaderAndSplitsABlock) {
  const TestHeap heap;
  const RegionIndex first = kFirstRegion + 3;
  regions[first].next_destination = first + 5;
  regions.occupy(first + 9, RegionKind::kOld, start_of(first + 10));  // Which gives it access.
  regions.release(first + 9, 1);
  const Header header = Header{ClassId{0xFFFFF}}.with(LockState::kHeld).with(HashState::kStored);
  for (uint32_t split = 1; split <= 64; ++split) {
    SlideForwarding forwarding{first + 10, &regions[kFirstRegion]};
    const auto object = [&](size_t i) { return Ref::at(start_of(first + 9) + 8 * i); };
    const auto target = [&](size_t i) {
      return Ref::at(i < split ? start_of(first + 1) - 16 * (split - i)
                               : start_of(first + 5) + 16 * (i - split));
    };
    for (size_t i = 0; i < 64; ++i) {
      object(i).header() = header;
      forwarding.record(object(i), target(i));
    }
    for (size_t i = 0; i < 64; ++i) {
      ASSERT_EQ(forwarding.target_of(object(i)), target(i));
      ASSERT_EQ(object(i).header().with_collector_bits(0), header);
    }
  }
}

TEST(HeapBitmap, BehavesAsAnOrderedSet) {
  const CoarsestAlignment coarsest;
  constexpr uint32_t kWords = 8;
  constexpr size_t kStep = HeapBitmap::kHeapBytesPerWord;
  constexpr Address kStart = kHeapLimit - kWords * kStep;
  EXPECT_TRUE(rc::check([](const std::vector<uint16_t>& draws) {
    uint64_t words[kWords]{};
    const HeapBitmap bitmap{address_of(words), kStart};
    std::set<Address> model;
    for (const uint16_t draw : draws) {
      const Address address = kStart + draw * object_alignment() % (kWords * kStep);
      RC_ASSERT(bitmap.contains(Ref::at(address)) == model.contains(address));
      RC_ASSERT(bitmap.add_atomically(Ref::at(address)) == model.insert(address).second);
    }
    const Address start = kStart + *rc::gen::inRange(0U, kWords) * kStep;
    const Address end =
        start + *rc::gen::inRange<size_t>(0, (kHeapLimit - start) / kStep + 1) * kStep;
    const std::vector<Address> inside(model.lower_bound(start), model.lower_bound(end));
    RC_ASSERT(bitmap.last_in(start, end).address() == (inside.empty() ? 0 : inside.back()));

    std::vector<Address> taken;
    bitmap.take_each(start, end, [&](Ref object) { taken.push_back(object.address()); });
    RC_ASSERT(taken == inside);
    size_t left = 0;
    bitmap.for_each(kStart, kHeapLimit, [&](Ref) { ++left; });
    RC_ASSERT(left == model.size() - inside.size());
  }));
}

TEST(TaskStack, SplitsTheLongestArrayAtTheTopOfTheHeap) {
  const std::span slots{at_address<Ref>(kHeapLimit) - kMaxArrayLength, size_t{kMaxArrayLength}};
  TaskStack stack;
  const std::span<Ref> piece = stack.split(slots);
  EXPECT_EQ(piece.data(), slots.data());
  EXPECT_LE(piece.size(), Task::kPieceSlots);
  Ref* covered = piece.data() + piece.size();
  while (!stack.empty()) {
    const Task task = stack.pop();
    ASSERT_TRUE(task.is_range());
    ASSERT_EQ(task.range().data(), covered);
    covered += task.range().size();
  }
  EXPECT_EQ(address_of(covered), kHeapLimit);
}

TEST(TaskStack, LosesNothingWhenItShares) {
  EXPECT_TRUE(rc::check([] {
    const size_t size = *rc::gen::inRange<size_t>(2, 3000);
    TaskStack stack;
    for (size_t i = 0; i < size; ++i) stack.push(Task{Address{i}});
    std::vector<Task> tasks;
    stack.move_oldest(*rc::gen::inRange<size_t>(1, size / 2 + 1), tasks);
    while (!stack.empty()) tasks.push_back(stack.pop());
    std::set<Address> distinct;
    for (const Task task : tasks) distinct.insert(task.address());
    RC_ASSERT(tasks.size() == size && distinct.size() == size);
  }));
}

TEST(ObjectShape, AStoredHashUsesPaddingWhenItCan) {
  EXPECT_EQ(object_size(4, true), 8U);
  EXPECT_EQ(object_size(9, true), 16U);
  EXPECT_EQ(object_size(12, true), 16U);
  EXPECT_EQ(object_size(13, true), 24U);
  EXPECT_EQ(object_size(16, false), 16U);
  for (size_t end = 4; end < 40; ++end) {
    EXPECT_GE(hash_offset(end), end);
    EXPECT_LE(hash_offset(end) + sizeof(int32_t), object_size(end, true));
  }
}

}  // namespace
}  // namespace bromo::heap
