// Whole collections.
#include <random>

#include "heap/cycles/collector_state.h"
#include "heap/cycles/footprint.h"
#include "heap/pinning.h"
#include "heap/policy/statistics.h"
#include "heap/space/memory_limit.h"
#include "unit/heap/test_heap.h"

namespace bromo::heap {
namespace {

// Mutates a random graph, and a model of it outside the heap. Every object holds its id.
class RandomGraph {
 public:
  RandomGraph(TestHeap& heap, uint32_t seed, size_t root_count)
      : heap_{heap},
        random_{seed},
        roots_{heap.make_array(*heap.objects, static_cast<int32_t>(root_count))},
        root_ids_(root_count) {}

  void mutate() {
    const HandleScope scope{*heap_.thread};
    const size_t root = pick(root_ids_.size());
    const size_t other = pick(root_ids_.size());
    const size_t action = pick(10);
    if (action < 5) {
      root_ids_[root] = make(root);
    } else if (root_ids_[root] != 0) {
      const Ref object = load_element(roots_, root);
      Model& model = models_[root_ids_[root]];
      if (action == 5) model.hash = check_hash(object, model);
      if (action == 6) set_lock(object, model, !model.is_locked);
      if (action > 6 && !model.edges.empty()) {
        const size_t edge = pick(model.edges.size());
        store_reference(object, edge_offset(object, edge), load_element(roots_, other));
        model.edges[edge] = root_ids_[other];
      }
    }
  }

  Ref any_object() { return load_element(roots_, pick(root_ids_.size())); }

  void compare() {
    std::vector<Ref> address_of_id(models_.size());
    std::vector<std::pair<Ref, int32_t>> work;
    for (size_t i = 0; i < root_ids_.size(); ++i) {
      work.emplace_back(load_element(roots_, i), root_ids_[i]);
    }
    while (!work.empty()) {
      const auto [object, id] = work.back();
      work.pop_back();
      BROMO_CHECK(object.is_null() == (id == 0));
      const Ref earlier = std::exchange(address_of_id[id], object);
      if (id == 0 || earlier == object) continue;
      ASSERT_TRUE(earlier.is_null()) << "object " << id << " has two copies";
      ASSERT_EQ(read_id(object), id);
      const Model& model = models_[id];
      ASSERT_EQ(object.header().lock_state(),
                model.is_locked ? LockState::kHeld : LockState::kFree);
      if (model.hash != 0) check_hash(object, model);
      for (size_t edge = 0; edge < model.edges.size(); ++edge) {
        work.emplace_back(load_reference(object, edge_offset(object, edge)), model.edges[edge]);
      }
    }
  }

 private:
  struct Model {
    std::vector<int32_t> edges;
    int32_t hash = 0;
    bool is_locked = false;
  };

  size_t pick(size_t bound) { return random_() % bound; }

  int32_t random_length() {
    const size_t draw = pick(4000);
    return static_cast<int32_t>(4 + pick(draw == 0 ? 400'000 : draw < 40 ? 3000 : 24));
  }

  // An array of references has a node with its id first; one of bytes has its id last.
  int32_t make(size_t root) {
    const auto id = static_cast<int32_t>(models_.size());
    Model& model = models_.emplace_back();
    Handle object;
    if (const size_t kind = pick(4); kind < 2) {
      object = heap_.make_node(id);
      model.edges.resize(2);
    } else if (kind == 2) {
      object = heap_.make_array(*heap_.objects, random_length());
      store_element(object, 0, heap_.make_node(id));
      model.edges.resize(3);
    } else {
      object = heap_.make_array(*heap_.bytes, random_length());
      std::memcpy(elements<char>(object).last(sizeof id).data(), &id, sizeof id);
    }
    store_element(roots_, root, object);
    return id;
  }

  int32_t read_id(Ref object) const {
    if (&type_of(object) == heap_.node) return id_of(object);
    if (&type_of(object) == heap_.objects) return id_of(load_element(object, 0));
    int32_t id = 0;
    std::memcpy(&id, elements<char>(object).last(sizeof id).data(), sizeof id);
    return id;
  }

  size_t edge_offset(Ref object, size_t edge) const {
    if (&type_of(object) == heap_.node) return kLeft + edge * sizeof(Ref);
    return element_offset(ValueKind::kReference, (array_length(object) - 1) * (edge + 1) / 3);
  }

  static int32_t check_hash(Ref object, const Model& model) {
    const int32_t hash = identity_hash(object);
    EXPECT_TRUE(model.hash == 0 || model.hash == hash);
    return hash;
  }

  static void set_lock(Ref object, Model& model, bool is_locked) {
    object.header() = object.header().with(is_locked ? LockState::kHeld : LockState::kFree);
    model.is_locked = is_locked;
  }

  TestHeap& heap_;
  std::minstd_rand random_;
  Handle roots_;
  std::vector<int32_t> root_ids_;
  std::vector<Model> models_{1};  // By id; 0 is null.
};

class WithWorkers : public testing::TestWithParam<uint32_t> {};
INSTANTIATE_TEST_SUITE_P(OneAndMany, WithWorkers, testing::Values(1, 4));

TEST_P(WithWorkers, ARandomGraphSurvivesEveryKindOfCollection) {
  TestHeap heap{64 * kMiB, GetParam()};
  RandomGraph graph{heap, GetParam(), 20'000};
  for (int round = 0; round < 12; ++round) {
    for (int step = 0; step < 15'000; ++step) graph.mutate();
    const Handle pinned = heap.thread->handle(round % 5 < 2 ? graph.any_object() : Ref{});
    const Ref address = pinned.peek();
    if (!pinned.is_null()) pin(address);
    if (round % 4 != 3) heap.collect_young();
    if (round % 4 == 1) heap.collect_old();
    if (round % 12 == 3) heap.collect_full();
    if (round % 12 == 7) collect(*heap.thread, Cause::kAllocation);
    if (round % 12 == 11) heap.pack();
    ASSERT_EQ(pinned.peek(), address);
    if (!pinned.is_null()) unpin(address), drop(pinned);
    ASSERT_NO_FATAL_FAILURE(graph.compare()) << "round " << round;
  }
}

TEST_P(WithWorkers, AYoungCollectionSurvivesRunningOutOfSpace) {
  TestHeap heap{64 * kMiB, GetParam()};
  RandomGraph graph{heap, GetParam(), 30'000};
  for (size_t spare = 0; spare < 3; ++spare) {
    for (int step = 0; step < 30'000; ++step) graph.mutate();
    heap.collect_young();  // So that what follows fits in eden.
    for (int step = 0; step < 10'000; ++step) graph.mutate();
    for (int i = 0; i < 15; ++i) heap.make_array(*heap.bytes, 100'000);
    while (regions.free_count() > spare) regions.take(RegionKind::kOld, 0);
    std::vector<RegionIndex> eden;
    regions.for_each_used([&](RegionIndex region) {
      if (regions.kind(region) == RegionKind::kEden) eden.push_back(region);
    });
    heap.collect_young();
    EXPECT_TRUE(std::ranges::any_of(
        eden, [](RegionIndex region) { return regions.kind(region) == RegionKind::kOld; }));
    ASSERT_NO_FATAL_FAILURE(graph.compare());
    heap.collect_full();
    ASSERT_NO_FATAL_FAILURE(graph.compare());
  }
}

class Interleaved : public testing::TestWithParam<bool> {};
INSTANTIATE_TEST_SUITE_P(WithAndWithoutFailures, Interleaved, testing::Bool());

// The graph changes between any two of the collector's steps, and evacuations cut into old cycles.
TEST_P(Interleaved, ARandomGraphSurvivesConcurrentCycles) {
  TestHeap heap{64 * kMiB};
  TestHeap::shorten_pauses();
  mutable_options().stress_evacuation_failure = GetParam();
  RandomGraph graph{heap, 7, 4000};
  std::minstd_rand random;
  for (int step = 0; step < 20'000; ++step) graph.mutate();
  for (const uint64_t first = gc.old_cycle.ended_count(); gc.old_cycle.ended_count() < first + 6;) {
    gc.old_cycle.request(Cause::kStress);
    help_collect(*heap.thread, 0);
    for (uint32_t count = random() % 16; count > 0; --count) graph.mutate();
    if (!gc.evacuation.is_active() && random() % 64 == 0) heap.begin_evacuation();
    if (random() % 1000 == 0) ASSERT_NO_FATAL_FAILURE(graph.compare());
  }
  ASSERT_NO_FATAL_FAILURE(graph.compare());
  EXPECT_EQ(count_of(Collector::kFull), 0U);
}

TEST(YoungCollection, PromotesADenseEdenInPlace) {
  TestHeap heap{256 * kMiB};
  std::vector<Handle> arrays;
  while (count_of(Collector::kYoung) == 0) arrays.push_back(heap.make_array(*heap.bytes, 10'000));
  const Handle later = heap.make_node(1);
  const Ref address = later.peek();
  while (count_of(Collector::kYoung) == 1) arrays.push_back(heap.make_array(*heap.bytes, 10'000));
  EXPECT_EQ(later.peek(), address);
  EXPECT_FALSE(is_young(address));
}

TEST(OldCycle, EmptiesSparseRegionsWithoutAFullCollection) {
  TestHeap heap{64 * kMiB};
  constexpr int32_t kCount = 20'000;
  const Handle all = heap.make_array(*heap.objects, kCount);
  for (int32_t i = 0; i < kCount; ++i) {
    const HandleScope scope{*heap.thread};
    store_element(all, i, heap.make_node(i, heap.make_array(*heap.bytes, 1000)));
  }
  heap.collect_old();
  EXPECT_GE(regions.used_count(), 38U);
  for (int32_t i = 0; i < kCount; ++i) {
    if (i % 20 != 0) store_element(all, i, Ref{});
  }
  heap.collect_old();
  EXPECT_LE(regions.used_count(), 6U);
  EXPECT_EQ(id_of(load_element(all, 19'980)), 19'980);
  EXPECT_EQ(count_of(Collector::kFull), 0U);
}

TEST(LargeObjects, ScatteredFreeMemoryServesOneWithoutMovingAnything) {
  TestHeap heap{32 * kMiB};
  std::vector<Handle> arrays;
  for (int i = 0; i < 24; ++i) arrays.push_back(heap.make_array(*heap.bytes, 1'000'000));
  for (int i = 0; i < 24; i += 2) drop(arrays[i]);
  const Ref address = arrays[23].peek();
  EXPECT_TRUE(allocate_array(*heap.thread, *heap.bytes, 17 * kMiB));
  EXPECT_EQ(arrays[23].peek(), address);
  EXPECT_EQ(count_of(Collector::kFull), 0U);
  EXPECT_LE(regions.committed_count(), regions.capacity());
}

TEST(MemoryLimit, TheHeapGivesWayToTheRestOfTheProcess) {
  EXPECT_EQ(regions_within_limit(1000 * kMiB, 42 * kMiB) * kRegionBytes, 900 * kMiB);
  EXPECT_EQ(regions_within_limit(1000 * kMiB, 2000 * kMiB) * kRegionBytes, kMinHeapBytes);

  TestHeap heap{64 * kMiB};
  regions.set_allowance(regions_for(16 * kMiB));
  EXPECT_FALSE(allocate_array(*heap.thread, *heap.bytes, 20 * kMiB));
  heap.thread->take_exception();
  regions.set_allowance(regions.capacity());
  EXPECT_TRUE(allocate_array(*heap.thread, *heap.bytes, 20 * kMiB));
}

TEST(YoungCollection, PromotesOnlyWhatKeepsSurviving) {
  TestHeap heap;
  const Handle object = heap.make_node(1);
  heap.collect_young();
  EXPECT_TRUE(is_young(object.peek()));
  for (int i = 0; i < 15; ++i) heap.collect_young();
  EXPECT_FALSE(is_young(object.peek()));
  EXPECT_EQ(id_of(object), 1);
}

// Compaction has no word to spare in which to store a hash, until something dies.
TEST(Compaction, HashedObjectsGrowOnlyIntoRealGaps) {
  TestHeap heap;
  constexpr int32_t kCount = 100'000;
  const Handle all = heap.make_array(*heap.objects, kCount);
  for (int32_t i = 0; i < kCount; ++i) {
    const HandleScope scope{*heap.thread};
    store_element(all, i, heap.make_node(i));
  }
  heap.pack();
  std::vector<int32_t> hashes;
  for (int32_t i = 0; i < kCount; ++i) hashes.push_back(identity_hash(load_element(all, i)));
  for (const int32_t victim : {10, 20, 40'000}) {
    store_element(all, victim, Ref{});
    heap.pack();
    for (int32_t i = 0; i < kCount; ++i) {
      const Ref object = load_element(all, i);
      BROMO_CHECK(object.is_null() || (id_of(object) == i && identity_hash(object) == hashes[i]));
    }
  }
  EXPECT_EQ(load_element(all, 11).header().hash_state(), HashState::kStored);
  EXPECT_EQ(load_element(all, kCount - 1).header().hash_state(), HashState::kFromAddress);
}

TEST(Compaction, PacksLargeObjectsAndKeepsTheirHashes) {
  TestHeap heap{32 * kMiB};
  std::vector<Handle> arrays;
  std::vector<int32_t> hashes;
  for (int i = 0; i < 24; ++i) {
    // These end exactly at the end of a region.
    arrays.push_back(heap.make_array(*heap.longs, kRegionBytes / 8 - 1));
    elements<int64_t>(arrays[i]).back() = i;
    hashes.push_back(identity_hash(arrays[i].peek()));
  }
  for (int i = 0; i < 24; i += 2) drop(arrays[i]);
  const Ref address = arrays[23].peek();
  heap.pack();
  EXPECT_LT(arrays[23].peek().address(), address.address());
  for (int i = 1; i < 24; i += 2) {
    EXPECT_EQ(elements<int64_t>(arrays[i]).back(), i);
    EXPECT_EQ(identity_hash(arrays[i].peek()), hashes[i]);
  }
}

TEST(FullHeap, ThrowsPromptlyKeepsItsDataAndRecovers) {
  TestHeap heap{8 * kMiB};
  const Handle list = heap.make_node(0);
  int32_t count = 0;
  for (Ref link; !(link = allocate_bare_instance(*heap.thread, *heap.node)).is_null();) {
    store<int32_t>(link, kId, ++count);
    store_reference(link, kLeft, list);
    *list.slot() = link;
  }
  heap.thread->take_exception();
  EXPECT_EQ(heap.last_error, "java/lang/OutOfMemoryError: Java heap space");
  EXPECT_GE(count * size_t{16}, 8 * kMiB - 3 * kRegionBytes);
  EXPECT_LT(count_of(Collector::kFull), 12U);

  heap.thread->is_raising_out_of_memory = true;
  EXPECT_TRUE(allocate_array(*heap.thread, *heap.longs, 1000));
  heap.thread->is_raising_out_of_memory = false;

  for (Ref link = list.peek(); !link.is_null(); link = load_reference(link, kLeft)) {
    BROMO_CHECK(id_of(link) == count--);
  }
  EXPECT_EQ(count, -1);
  drop(list);
  EXPECT_TRUE(allocate_array(*heap.thread, *heap.bytes, 6 * kMiB));
}

TEST(FullHeap, ThrashesOnlyIfPausesAndStallsTakeAllTheTime) {
  TestHeap heap{8 * kMiB};
  while (allocate_array(*heap.thread, *heap.bytes, 1000)) {
  }
  heap.thread->take_exception();
  const auto thrashes = [&] {
    gc.sizing.forgive_thrashing();
    for (int i = 0; i < 6; ++i) {
      const int64_t start = os::monotonic_nanos();
      heap.collect_full();
      // The full collections alone take at most half of the time.
      std::this_thread::sleep_for(std::chrono::nanoseconds{os::monotonic_nanos() - start});
    }
    return gc.sizing.is_thrashing();
  };
  EXPECT_FALSE(thrashes());
  record_holdup_start(Holdup::kStall);
  EXPECT_TRUE(thrashes());
  record_holdup_end(Holdup::kStall);
}

TEST(FullCollection, ReturnsMemoryThatIsNoLongerNeeded) {
  TestHeap heap{1024 * kMiB};
  drop(heap.make_array(*heap.bytes, 600 * kMiB));
  EXPECT_GE(usage().used, 600 * kMiB);
  heap.collect_full();
  EXPECT_LT(usage().used, kMiB);
  EXPECT_LT(usage().committed, 100 * kMiB);
  EXPECT_GE(pool_statistics(Pool::kEden).peak.used, 600 * kMiB);
}

TEST(VerifyHeap, ReportsAMissingCardMarkAndAStaleReference) {
  TestHeap heap;
  const Handle holder = heap.make_node(1);
  heap.collect_full();
  const Ref young = allocate_bare_instance(*heap.thread, *heap.node);
  holder.peek().field<Ref>(kLeft) = young;
  EXPECT_DEATH(heap.collect_young(), "offset 8 .* the slot's card is clean");

  store_reference(holder, kLeft, Ref{});
  heap.collect_young();
  heap.thread->handle(young);
  EXPECT_DEATH(heap.collect_young(), "a handle .* is in a free region");
}

}  // namespace
}  // namespace bromo::heap
