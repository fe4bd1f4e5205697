// Each race between an evacuation and the program, with its interleaving forced. The heap is
// verified when the evacuation ends.
#include <gmock/gmock.h>

#include <thread>

#include "heap/cycles/collector_state.h"
#include "unit/heap/test_heap.h"

namespace bromo::heap {
namespace {

constinit RootTable weak_table{"weak roots of races", RootStrength::kWeak};

class EvacuationRace : public testing::Test, public TestHeap {
 protected:
  EvacuationRace() { shorten_pauses(); }

  // A node whose left child has the next id, and is held by nothing else.
  Handle make_pair(int32_t id) {
    HandleScope scope{*thread};
    return scope.escape(make_node(id, make_node(id + 1)));
  }

  Handle make_old_node(int32_t id) {
    const Handle made = make_node(id);
    collect_full();
    return made;
  }

  void adopt_new_node(Handle holder, int32_t id) {
    const HandleScope scope{*thread};
    store_reference(holder, kLeft, make_node(id));
  }

  void step_to_clearing() {
    step_until([] { return gc.evacuation.phase() == Evacuation::Phase::kClearing; });
  }

  static Ref& left_slot(Handle holder) { return holder.peek().field<Ref>(kLeft); }
  static void promote_all(EvacuationPlan& plan) { plan = {}; }
  static void leave_no_room() {
    mutable_options().stress_evacuation_failure = true;
    mutable_options().stress_interval = 1;
  }
};

TEST_F(EvacuationRace, ALateBarrierMeetsAnObjectWhoseRegionIsSettling) {
  const Handle pair = make_pair(1);
  leave_no_room();
  collect_young();
  const Ref stayer = left_slot(pair);
  ASSERT_EQ(regions.kind_of(stayer), RegionKind::kOld);
  // Settling clears StaysBit before it changes the region's kind.
  regions.set_kind(region_of(stayer), RegionKind::kFromYoung);
  EXPECT_EQ(load_barrier(&left_slot(pair), stayer.bits()), stayer.bits());
  regions.set_kind(region_of(stayer), RegionKind::kOld);
}

TEST_F(EvacuationRace, AThreadLoadsASlotBeforeAnyWorkerHas) {
  const Handle pair = make_pair(1);
  begin_evacuation();
  const Ref original = left_slot(pair);
  ASSERT_EQ(regions.kind_of(original), RegionKind::kFromYoung);
  const Ref copy = load_reference(pair, kLeft);
  EXPECT_EQ(regions.kind_of(copy), RegionKind::kSurvivor);
  EXPECT_EQ(left_slot(pair), copy);
  store<int32_t>(copy, kId, 42);
  finish_evacuation();
  EXPECT_EQ(load_reference(pair, kLeft), copy);
  EXPECT_EQ(id_of(copy), 42);
}

TEST_F(EvacuationRace, TwoWorkersCopyOneObject) {
  const Handle pair = make_pair(1);
  begin_evacuation(promote_all);
  const Ref original = left_slot(pair);
  {
    const Evacuation::Lease loser{gc.evacuation, false};
    const Evacuation::Lease winner{gc.evacuation, false};
    const Header seen_by_loser = original.header();
    const Ref copy = winner->evacuate(original);
    EXPECT_TRUE(regions.object_starts.contains(copy));
    store<int32_t>(copy, kId, 42);
    EXPECT_EQ(loser->copy(original, seen_by_loser), copy);
  }
  finish_evacuation();
  EXPECT_EQ(id_of(load_reference(pair, kLeft)), 42);
  int nodes = 0;
  const WorldStop stop{*thread, "test"};
  for_each_object([&](Ref object) { nodes += &type_of(object) == node ? 1 : 0; });
  EXPECT_EQ(nodes, 2);
}

TEST_F(EvacuationRace, ACopyLosesToAWorkerThatHadNoRoom) {
  const Handle holder = make_old_node(1);
  adopt_new_node(holder, 2);
  begin_evacuation();
  const Ref original = left_slot(holder);
  const Header seen_by_copier = original.header();
  leave_no_room();
  EXPECT_EQ(load_reference(holder, kLeft), original);
  mutable_options().stress_evacuation_failure = false;
  store<int32_t>(original, kId, 42);
  EXPECT_EQ(Evacuation::Lease(gc.evacuation, false)->copy(original, seen_by_copier), original);
  finish_evacuation();
  EXPECT_EQ(load_reference(holder, kLeft), original);
  EXPECT_EQ(id_of(original), 42);
  EXPECT_FALSE(is_young(original));
}

TEST_F(EvacuationRace, AWorkerThatHasNoRoomLosesToACopy) {
  const Handle holder = make_old_node(1);
  adopt_new_node(holder, 2);
  begin_evacuation();
  const Ref original = left_slot(holder);
  {
    const Evacuation::Lease cramped{gc.evacuation, false};
    const Header seen_by_cramped = original.header();
    const Ref copy = load_reference(holder, kLeft);
    leave_no_room();
    EXPECT_EQ(cramped->copy(original, seen_by_cramped), copy);
  }
  finish_evacuation();
  EXPECT_EQ(regions.kind_of(original), RegionKind::kFree);
}

TEST_F(EvacuationRace, AThreadStoresWhileAWorkerUpdatesTheSlot) {
  const Handle pair = make_pair(1);
  begin_evacuation();
  {
    const Evacuation::Lease worker{gc.evacuation, false};
    const Ref original = left_slot(pair);
    const Ref copy = worker->evacuate(original);
    adopt_new_node(pair, 42);
    worker->update(left_slot(pair), original, copy);
  }
  finish_evacuation();
  EXPECT_EQ(id_of(load_reference(pair, kLeft)), 42);
}

TEST_F(EvacuationRace, AThreadStoresWhileAnotherHealsTheSlot) {
  const Handle pair = make_pair(1);
  begin_evacuation();
  const Ref loaded = left_slot(pair);
  adopt_new_node(pair, 42);
  EXPECT_EQ(id_of(after_load(&left_slot(pair), loaded)), 2);
  EXPECT_EQ(id_of(load_reference(pair, kLeft)), 42);
}

TEST_F(EvacuationRace, AThreadHealsAnOldSlotBeforeItsCardIsScanned) {
  const Handle holder = make_old_node(1);
  adopt_new_node(holder, 2);
  begin_evacuation();
  ASSERT_TRUE(is_young(load_reference(holder, kLeft)));
  collect_young();
  EXPECT_EQ(id_of(load_reference(holder, kLeft)), 2);
}

TEST_F(EvacuationRace, AThreadDirtiesACardThatIsAboutToBeCleaned) {
  const Handle holder = make_old_node(1);
  adopt_new_node(holder, 2);
  begin_evacuation();
  adopt_new_node(holder, 3);
  collect_young();
  EXPECT_EQ(id_of(load_reference(holder, kLeft)), 3);
}

TEST_F(EvacuationRace, ACompareAndSetFindsTheOriginalInTheSlot) {
  const Handle child = make_node(2);
  const Handle holder = make_node(1, child);
  begin_evacuation();
  ASSERT_NE(left_slot(holder), child.peek());
  EXPECT_EQ(compare_and_exchange_reference(holder, kLeft, child, holder), child.peek());
  EXPECT_EQ(left_slot(holder), holder.peek());
}

TEST_F(EvacuationRace, BulkCopiesSpreadNoOriginals) {
  const Handle pair = make_pair(1);
  const Handle array = make_array(*objects, 2);
  {
    const HandleScope scope{*thread};
    store_element(array, 0, make_node(3));
  }
  begin_evacuation();
  const Handle twin = *clone(*thread, pair);
  const Handle fresh = make_array(*objects, 2);
  copy_elements(array.peek(), 0, fresh.peek(), 1, 1);
  finish_evacuation();
  EXPECT_EQ(id_of(load_reference(twin, kLeft)), 2);
  EXPECT_EQ(id_of(load_element(fresh, 1)), 3);
}

// A new object is never scanned, so the barrier has to reach even an object that does not move.
TEST_F(EvacuationRace, AThreadHidesAnObjectThatStaysInPlace) {
  const Handle pair = make_pair(1);
  begin_evacuation([](EvacuationPlan& plan) { plan.eden_stays = true; });
  const Handle hideout = make_node(0);
  const Ref child = exchange_reference(pair, kLeft, Ref{});
  store_reference(hideout, kLeft, child);
  finish_evacuation();
  EXPECT_TRUE(regions.object_starts.contains(child));
}

TEST_F(EvacuationRace, GetBeforeTheTraceEndsKeepsTheReferent) {
  const Handle taken = make_reference_to_garbage(*weak, 1);
  const Handle compared = make_reference_to_garbage(*weak, 2);
  begin_evacuation();
  const Handle referent = thread->handle(load_referent(taken.peek()));
  EXPECT_TRUE(refers_to(taken.peek(), referent.peek()));
  EXPECT_FALSE(refers_to(compared.peek(), Ref{}));
  finish_evacuation();
  EXPECT_EQ(load_referent(taken.peek()), referent.peek());
  EXPECT_THAT(take_pending(), testing::ElementsAre(compared.peek()));
}

TEST_F(EvacuationRace, WeakSlotsAreDecidedBeforeTheyAreUpdated) {
  const Handle kept = make_node(1);
  const Handle to_kept = make_reference(*weak, kept);
  const Handle to_dead = make_reference_to_garbage(*weak, 2);
  const Handle cleared = make_reference_to_garbage(*weak, 3);
  const Ref* root_to_kept = weak_table.add(kept.peek());
  const Ref* root_to_dead = weak_table.add(load_referent(to_dead.peek()));
  begin_evacuation();
  step_to_clearing();
  ASSERT_FALSE(to_dead.peek().field<Ref>(kReferent).is_null());

  EXPECT_TRUE(load_referent(to_dead.peek()).is_null());
  EXPECT_TRUE(refers_to(to_dead.peek(), Ref{}));
  EXPECT_TRUE(RootTable::load_weak(root_to_dead).is_null());
  EXPECT_TRUE(refers_to(to_kept.peek(), kept.peek()));
  EXPECT_EQ(peek_weak(*root_to_kept), kept.peek());
  EXPECT_EQ(RootTable::load_weak(root_to_kept), kept.peek());
  clear_referent(cleared.peek());
  finish_evacuation();
  EXPECT_THAT(take_pending(), testing::ElementsAre(to_dead.peek()));
}

TEST_F(EvacuationRace, AThreadWaitsForTheWorkerThatVisitsItsFrames) {
  begin_evacuation();
  thread->root_status = RootStatus::kBeingVisited;
  bool has_visited = false;
  std::thread worker{[&] {
    std::this_thread::sleep_for(std::chrono::milliseconds{5});
    store_release(has_visited, true);
    store_release(thread->root_status, RootStatus::kAllOld);
  }};
  thread->wait_while_stopped();
  EXPECT_TRUE(load_acquire(has_visited));
  EXPECT_EQ(thread->root_status, RootStatus::kInUse);
  worker.join();
}

TEST_F(EvacuationRace, AnIdleThreadIsPassedOverUntilSomebodyTouchesItsRoots) {
  const IdleThread sleeper{*thread};
  collect_young();
  EXPECT_EQ(sleeper->root_status, RootStatus::kAllOld);
  const Handle object = make_node(7);
  sleeper.hold(object.peek());
  drop(object);
  collect_young();
  EXPECT_EQ(id_of(sleeper.held()), 7);
}

}  // namespace
}  // namespace bromo::heap
