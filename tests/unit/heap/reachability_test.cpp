// What keeps an object or a class alive: root tables, the kinds of reference, and mirrors.
#include <gmock/gmock.h>

#include "heap/cycles/allocation_failure.h"
#include "heap/roots/root_groups.h"
#include "unit/heap/test_heap.h"

namespace bromo::heap {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;
using testing::UnorderedElementsAre;

constinit RootTable strong_table{"strong test roots", RootStrength::kStrong};
constinit RootTable weak_table{"weak test roots", RootStrength::kWeak};

class AnyCollection : public testing::TestWithParam<Collector>, public TestHeap {
 protected:
  void run() {
    if (GetParam() == Collector::kYoung) collect_young();
    if (GetParam() == Collector::kOld) collect_old();
    if (GetParam() == Collector::kFull) collect_full();
  }
};

INSTANTIATE_TEST_SUITE_P(Each, AnyCollection,
                         testing::Values(Collector::kYoung, Collector::kOld, Collector::kFull));

TEST_P(AnyCollection, OnlyStrongSlotsKeepObjects) {
  const Handle kept = make_node(1);
  const Handle lost = make_node(2);
  Ref* strong = strong_table.add(kept.peek());
  Ref* weak_to_kept = weak_table.add(kept.peek());
  Ref* weak_to_lost = weak_table.add(lost.peek());
  drop(kept);
  drop(lost);
  run();
  EXPECT_EQ(id_of(*strong), 1);
  EXPECT_EQ(*weak_to_kept, *strong);
  EXPECT_TRUE(weak_to_lost->is_null());
  EXPECT_EQ(weak_table.take_cleared_count(), 1U);

  strong_table.remove(strong);
  collect_full();
  EXPECT_TRUE(weak_to_kept->is_null());
  EXPECT_EQ(strong_table.add(Ref{}), strong);
}

TEST(RootTable, AYoungCollectionVisitsOnlySlotsNearYoungObjects) {
  TestHeap heap;
  std::vector<Ref*> slots;
  for (int i = 0; i < 10'000; ++i) slots.push_back(strong_table.add(heap.make_node(i).peek()));
  heap.collect_full();
  heap.collect_young();
  strong_table.replace(slots[5000], heap.make_node(-1).peek());
  int visited = 0;
  RootGroups groups = RootGroups::take_movable(RootStrength::kStrong);
  while (groups.visit_next([&](Ref& /*slot*/) { ++visited; })) {
  }
  EXPECT_THAT(visited, testing::AllOf(testing::Ge(1), testing::Le(32)));
  heap.collect_young();
  EXPECT_EQ(id_of(*slots[5000]), -1);
}

TEST_P(AnyCollection, ClearsWeakAndPhantomReferencesOnce) {
  const Handle kept = make_node(1);
  const Handle to_kept = make_reference(*weak, kept);
  const Handle weak_to_lost = make_reference_to_garbage(*weak, 2);
  const Handle phantom_to_lost = make_reference_to_garbage(*phantom, 3);
  drop(make_reference_to_garbage(*weak, 4));
  run();
  run();
  EXPECT_THAT(take_pending(), UnorderedElementsAre(weak_to_lost.peek(), phantom_to_lost.peek()));
  EXPECT_TRUE(refers_to(weak_to_lost.peek(), Ref{}));
  EXPECT_TRUE(refers_to(phantom_to_lost.peek(), Ref{}));
  EXPECT_EQ(load_referent(to_kept.peek()), kept.peek());
  run();
  EXPECT_FALSE(has_pending_references());
}

TEST_P(AnyCollection, FinalizationComesAfterWeakAndBeforePhantom) {
  const Handle part = make_node(2);
  const Handle object = make_node(1, part);
  const Handle to_weak = make_reference(*weak, part);
  const Handle to_final = make_reference(*finalizer, object);
  const Handle part_final = make_reference(*finalizer, part);
  const Handle to_phantom = make_reference(*phantom, part);
  Ref* weak_slot = weak_table.add(part.peek());
  drop(part);
  drop(object);
  run();
  EXPECT_THAT(take_pending(),
              UnorderedElementsAre(to_weak.peek(), to_final.peek(), part_final.peek()));
  run();
  EXPECT_THAT(take_pending(), IsEmpty());
  EXPECT_EQ(id_of(load_reference(load_referent(to_final.peek()), kLeft)), 2);
  EXPECT_EQ(id_of(*weak_slot), 2);

  clear_referent(to_final.peek());
  clear_referent(part_final.peek());
  run();
  EXPECT_THAT(take_pending(), ElementsAre(to_phantom.peek()));
  EXPECT_TRUE(weak_slot->is_null());
}

TEST(SoftReference, GoesWhenLongIdleOrAsALastResort) {
  TestHeap heap;
  const Handle recent = heap.make_reference_to_garbage(*heap.soft, 1);
  const Handle idle = heap.make_reference_to_garbage(*heap.soft, 2);
  store<int64_t>(idle, kTimestamp, -3'600'000);
  heap.collect_young();
  heap.collect_full();
  EXPECT_THAT(heap.take_pending(), ElementsAre(idle.peek()));
  EXPECT_EQ(id_of(load_referent(recent.peek())), 1);
  collect(*heap.thread, Cause::kLastResort);
  EXPECT_THAT(heap.take_pending(), ElementsAre(recent.peek()));
}

TEST(Unloading, AClassLivesThroughItsInstancesMirrorAndSubtypes) {
  TestHeap heap;
  Class& unused = heap.define_unloadable(8);
  Class& base = heap.define_unloadable(8);
  Class& derived = heap.define_unloadable(8);
  Class& reflected = heap.define_unloadable(8);
  derived.super = &base;
  const Handle instance = *allocate_instance(*heap.thread, derived);
  const Handle mirror = mirror_of(*heap.thread, reflected);
  {
    const HandleScope scope{*heap.thread};
    store_reference(mirror_of(base), kStaticReference, heap.make_node(5));
    const Handle own_instance = *allocate_instance(*heap.thread, unused);
    store_reference(mirror_of(unused), kStaticReference, own_instance);
  }
  const Ref before = base.mirror;
  heap.collect_young();
  heap.collect_full();
  EXPECT_THAT(heap.unloadable, ElementsAre(&base, &derived, &reflected));
  EXPECT_NE(base.mirror, before);
  EXPECT_EQ(id_of(load_reference(mirror_of(base), kStaticReference)), 5);
  EXPECT_EQ(mirror_of(reflected), mirror.peek());

  drop(instance);
  heap.collect_full();
  EXPECT_THAT(heap.unloadable, ElementsAre(&reflected));
}

TEST(Unloading, MetadataGrowthStartsAnOldCycle) {
  TestHeap heap;
  heap.define_unloadable(8);
  const Address block = allocate_block(Space::kMetadata, 100 * kMiB);
  collect_if_metadata_has_grown(*heap.thread);
  heap.finish_collections();
  EXPECT_EQ(count_of(Collector::kOld), 1U);
  EXPECT_THAT(heap.unloadable, IsEmpty());
  collect_if_metadata_has_grown(*heap.thread);
  heap.finish_collections();
  EXPECT_EQ(count_of(Collector::kOld), 1U);
  free_block(Space::kMetadata, block, 100 * kMiB);
}

}  // namespace
}  // namespace bromo::heap
