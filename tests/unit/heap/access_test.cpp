// Allocation, copying, cloning and hashing.
#include <cstring>
#include <numeric>
#include <set>

#include "layout/shapes/object_shape.h"
#include "unit/heap/test_heap.h"

namespace bromo::heap {
namespace {

TEST(Allocation, RefusesImpossibleArrays) {
  TestHeap heap;
  const auto error_for = [&](int32_t length) {
    EXPECT_FALSE(allocate_array(*heap.thread, *heap.longs, length));
    heap.thread->take_exception();
    return heap.last_error;
  };
  EXPECT_EQ(error_for(-3), "java/lang/NegativeArraySizeException: -3");
  EXPECT_EQ(error_for(INT32_MAX),
            "java/lang/OutOfMemoryError: Requested array size exceeds VM limit");
  EXPECT_EQ(error_for(kMaxArrayLength), "java/lang/OutOfMemoryError: Java heap space");
}

TEST(Allocation, ZeroesReusedMemory) {
  TestHeap heap{8 * kMiB};
  for (int round = 0; round < 60; ++round) {
    for (const int32_t length : {1, 100, 3000, 70'000, 300'000, 1'200'000}) {
      const HandleScope scope{*heap.thread};
      const std::span<char> contents = elements<char>(heap.make_array(*heap.bytes, length));
      ASSERT_EQ(std::memcmp(contents.data(), contents.data() + 1, contents.size() - 1), 0);
      ASSERT_EQ(contents[0], 0);
      std::memset(contents.data(), 1, contents.size());
    }
  }
  EXPECT_GT(count_of(Collector::kYoung), 10U);
  EXPECT_EQ(count_of(Collector::kFull), 0U);
}

TEST(Allocation, CountsExactlyWhatAThreadAllocates) {
  TestHeap heap;
  const uint64_t before = allocated_bytes(*heap.thread);
  for (int i = 0; i < 1000; ++i) heap.make_array(*heap.longs, 9);
  heap.collect_young();
  heap.make_array(*heap.longs, 99'999);
  EXPECT_EQ(allocated_bytes(*heap.thread) - before, 880'000U);
}

TEST(Allocation, StressWithIntervalOneCollectsEveryTime) {
  mutable_options().stress_collect = true;
  mutable_options().stress_interval = 1;
  TestHeap heap;
  const auto collections = [] { return count_of(Collector::kYoung) + count_of(Collector::kFull); };
  for (int i = 0; i < 200; ++i) {
    const uint64_t before = collections();
    heap.make_node(i);
    ASSERT_EQ(collections(), before + 1);
    ASSERT_EQ(heap.thread->allocation_top, heap.thread->allocation_limit);
  }
  EXPECT_GT(count_of(Collector::kFull), 0U);
}

TEST(CopyPrimitives, AgreesWithMemmove) {
  alignas(32) uint8_t actual[256];
  uint8_t expected[256];
  for (size_t bytes = 0; bytes <= 150; ++bytes) {
    for (size_t from = 30; from < 38; ++from) {
      for (size_t to = 0; to < 100; ++to) {
        std::iota(actual, std::end(actual), 0);
        std::memcpy(expected, actual, sizeof actual);
        copy_primitives(actual + to, actual + from, bytes);
        std::memmove(expected + to, expected + from, bytes);
        ASSERT_EQ(std::memcmp(actual, expected, sizeof actual), 0) << bytes << " to " << to;
      }
    }
  }
}

TEST(CopyElements, StopsAtTheFirstWrongTypeAndMarksCards) {
  TestHeap heap;
  Class& nodes = heap.define_unloadable(0);
  nodes.kind = ClassKind::kReferenceArray;
  nodes.element_kind = ValueKind::kReference;
  nodes.component = heap.node;
  const Handle to = heap.make_array(nodes, 1000);
  heap.collect_full();
  {
    const HandleScope scope{*heap.thread};
    const Handle from = heap.make_array(*heap.objects, 500);
    for (int i = 1; i < 500; ++i) store_element(from, i, heap.make_node(i));
    store_element(from, 400, from);
    EXPECT_EQ(copy_elements(from.peek(), 0, to.peek(), 300, 500), 400U);
  }
  heap.collect_young();
  EXPECT_EQ(id_of(load_element(to, 699)), 399);
  EXPECT_TRUE(load_element(to, 700).is_null());
}

TEST(Clone, CopiesFieldsButNeitherHashNorLock) {
  TestHeap heap;
  for (int32_t length = 0; length < 50; ++length) {
    const Handle original = heap.make_array(*heap.bytes, length);
    std::ranges::fill(elements<int8_t>(original), 7);
    identity_hash(original.peek());
    heap.collect_young();
    original.peek().header() = original.peek().header().with(LockState::kHeld);

    const Ref copy = clone(*heap.thread, original)->peek();
    EXPECT_EQ(copy.header(), Header{heap.bytes->id()});
    EXPECT_TRUE(std::ranges::equal(elements<int8_t>(copy), elements<int8_t>(original)));
    EXPECT_EQ(heap.thread->allocation_top, copy.address() + size_of(copy));
    EXPECT_EQ(*at_address<uint64_t>(heap.thread->allocation_top), 0U);
  }
}

TEST(IdentityHash, DiffersForObjectsThatReuseAnAddress) {
  TestHeap heap;
  std::set<int32_t> hashes;
  std::set<Address> addresses;
  for (int i = 0; i < 200; ++i) {
    heap.collect_young();
    const Ref object = allocate_bare_instance(*heap.thread, *heap.empty);
    EXPECT_GT(identity_hash(object), 0);
    hashes.insert(identity_hash(object));
    addresses.insert(object.address());
  }
  EXPECT_EQ(addresses.size(), 1U);
  EXPECT_EQ(hashes.size(), 200U);
}

TEST(IdentityHash, SpreadsNeighboursOverItsLowBits) {
  TestHeap heap;
  int buckets[64]{};
  for (int i = 0; i < 64'000; ++i) {
    ++buckets[identity_hash(allocate_bare_instance(*heap.thread, *heap.empty)) % 64];
  }
  for (const int count : buckets) EXPECT_NEAR(count, 1000, 200);
}

}  // namespace
}  // namespace bromo::heap
