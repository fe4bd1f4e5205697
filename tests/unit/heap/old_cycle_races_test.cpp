// Each race between an old cycle and the program, with its interleaving forced. The heap is
// verified after marking and around each evacuation.
#include <gmock/gmock.h>

#include "heap/cycles/collector_state.h"
#include "heap/pinning.h"
#include "unit/heap/test_heap.h"

namespace bromo::heap {
namespace {

using testing::ElementsAre;
using Phase = OldCycle::Phase;

constinit RootTable strong_table{"strong roots of old races", RootStrength::kStrong};
constinit RootTable weak_table{"weak roots of old races", RootStrength::kWeak};

class OldCycleRace : public testing::Test, public TestHeap {
 protected:
  OldCycleRace() { shorten_pauses(); }

  // A node whose left child has the next id, and is held by nothing else.
  Handle make_pair(int32_t id) {
    HandleScope scope{*thread};
    return scope.escape(make_node(id, make_node(id + 1)));
  }

  void promote() {
    begin_evacuation([](EvacuationPlan& plan) {
      plan.tenuring_age = 0;
      plan.eden_stays = false;
    });
    finish_evacuation();
  }

  // Promotion then goes on in another region, so that this one can be a candidate.
  void promote_into_sparse_region() {
    promote();
    to_space.forget_promotion_region();
  }

  void step_to(Phase phase) {
    gc.old_cycle.request(Cause::kStress);
    step_until([&] { return gc.old_cycle.phase() == phase; });
  }

  void step_to_clearing() {
    step_to(Phase::kMarking);
    step_until([] { return gc.marking.phase() == Marking::Phase::kClearing; });
  }

  // Runs the whole pass, but not the pause that follows it.
  void step_past_remembering() {
    step_to(Phase::kRemembering);
    ASSERT_EQ(gc.old_cycle.advance({thread}), Progress::kNeedsPause);
  }

  // The new holder is young, so no marker will ever scan it.
  Handle hide_child_of(Handle pair) {
    const Handle hideout = make_node(0);
    store_reference(hideout, kLeft, load_reference(pair, kLeft));
    store_reference(pair, kLeft, Ref{});
    return hideout;
  }
};

TEST_F(OldCycleRace, AThreadHidesAnObjectThatIsNotYetMarked) {
  const Handle pair = make_pair(1);
  step_to(Phase::kMarking);
  ASSERT_FALSE(regions.marks.contains(load_reference(pair, kLeft)));
  const Handle hideout = hide_child_of(pair);
  finish_collections();
  EXPECT_EQ(id_of(load_reference(hideout, kLeft)), 2);
}

TEST_F(OldCycleRace, AThreadOverwritesAnOriginalWhileTheSnapshotIsTaken) {
  const Handle pair = make_pair(1);
  Ref* root = weak_table.add(load_reference(pair, kLeft));
  gc.old_cycle.request(Cause::kStress);
  begin_evacuation();
  ASSERT_EQ(regions.kind_of(pair.peek().field<Ref>(kLeft)), RegionKind::kFromYoung);
  store_reference(pair, kLeft, Ref{});
  finish_collections();
  EXPECT_EQ(id_of(*root), 2);
  collect_old();
  EXPECT_TRUE(root->is_null());
}

TEST_F(OldCycleRace, AThreadTakesAnObjectOutOfARootTable) {
  Ref* root = strong_table.add(allocate_bare_instance(*thread, *node));
  store<int32_t>(*root, kId, 5);
  step_to(Phase::kMarking);
  const Handle taken = thread->handle(*root);
  strong_table.remove(root);
  finish_collections();
  EXPECT_EQ(id_of(taken), 5);
}

TEST_F(OldCycleRace, WhatIsPromotedDuringMarkingLives) {
  step_to(Phase::kMarking);
  const Handle copied = make_pair(1);
  promote();
  const Handle stayed = make_pair(3);
  const Handle large = make_array(*objects, 100'000);
  begin_evacuation([](EvacuationPlan& plan) { plan.eden_stays = true; });
  finish_collections();
  EXPECT_EQ(id_of(load_reference(copied, kLeft)), 2);
  EXPECT_EQ(id_of(load_reference(stayed, kLeft)), 4);
  EXPECT_EQ(regions.kind_of(large.peek()), RegionKind::kOldLarge);
}

TEST_F(OldCycleRace, GetDuringMarkingKeepsTheReferent) {
  const Handle taken = make_reference_to_garbage(*weak, 1);
  const Handle compared = make_reference_to_garbage(*weak, 2);
  {
    const HandleScope scope{*thread};
    thread->handle(load_referent(taken.peek()));
    thread->handle(load_referent(compared.peek()));
    promote();
  }
  step_to(Phase::kMarking);
  const Handle referent = thread->handle(load_referent(taken.peek()));
  EXPECT_FALSE(refers_to(compared.peek(), Ref{}));
  finish_collections();
  EXPECT_EQ(load_referent(taken.peek()), referent.peek());
  EXPECT_THAT(take_pending(), ElementsAre(compared.peek()));
}

TEST_F(OldCycleRace, GetAfterMarkingCannotReviveTheReferent) {
  const Handle doomed = make_node(1);
  const Handle reference = make_reference(*weak, doomed);
  const Ref* root = weak_table.add(doomed.peek());
  promote();
  drop(doomed);
  step_to_clearing();
  ASSERT_FALSE(root->is_null());
  EXPECT_TRUE(load_referent(reference.peek()).is_null());
  EXPECT_TRUE(refers_to(reference.peek(), Ref{}));
  EXPECT_TRUE(RootTable::load_weak(root).is_null());

  const Handle newer = make_node(2);
  const Handle to_newer = make_reference(*weak, newer);
  promote();
  EXPECT_EQ(load_referent(to_newer.peek()), newer.peek());
  finish_collections();
  EXPECT_THAT(take_pending(), ElementsAre(reference.peek()));
}

TEST_F(OldCycleRace, AClassIsRevivedInTimeOrNotAtAll) {
  Class& revived = define_unloadable(8);
  const Class& too_late = define_unloadable(8);
  step_to(Phase::kMarking);
  EXPECT_EQ(mirror_if_alive(revived), revived.mirror);
  Class& defined_meanwhile = define_unloadable(8);
  step_until([] { return gc.marking.phase() == Marking::Phase::kClearing; });
  EXPECT_TRUE(mirror_if_alive(too_late).is_null());
  Class& defined_afterwards = define_unloadable(8);
  finish_collections();
  EXPECT_THAT(unloadable, ElementsAre(&revived, &defined_meanwhile, &defined_afterwards));
  collect_old();
  EXPECT_THAT(unloadable, testing::IsEmpty());
}

TEST_F(OldCycleRace, ReferencesToACandidateAppearBehindThePass) {
  const Handle candidate = make_node(1);
  promote_into_sparse_region();
  const Handle old_holder = make_node(2);
  promote();
  const Ref* earlier_root = weak_table.add(candidate.peek());
  step_past_remembering();
  const Ref address = candidate.peek();
  ASSERT_EQ(regions.kind_of(address), RegionKind::kCandidate);

  store_reference(old_holder, kLeft, candidate);
  const Handle promoted_holder = make_node(3, candidate);
  const Ref* later_root = strong_table.add(address);
  promote();  // It cleans the cards.
  finish_collections();
  EXPECT_NE(candidate.peek(), address);
  EXPECT_EQ(load_reference(old_holder, kLeft), candidate.peek());
  EXPECT_EQ(load_reference(promoted_holder, kLeft), candidate.peek());
  EXPECT_EQ(*earlier_root, candidate.peek());
  EXPECT_EQ(*later_root, candidate.peek());
}

TEST_F(OldCycleRace, AThreadSleepsWhileWhatItHoldsBecomesACandidate) {
  const IdleThread sleeper{*thread};
  const Handle object = make_node(7);
  promote_into_sparse_region();
  const Ref address = object.peek();
  sleeper.hold(address);
  drop(object);
  collect_young();
  ASSERT_EQ(sleeper->root_status, RootStatus::kAllOld);
  collect_old();
  EXPECT_NE(sleeper.held(), address);
  EXPECT_EQ(id_of(sleeper.held()), 7);
}

TEST_F(OldCycleRace, ABatchIsSplitToFitTheRoomThatIsLeft) {
  constexpr int32_t kCount = 8000;
  const Handle all = make_array(*objects, kCount);
  for (int32_t i = 0; i < kCount; ++i) {
    const HandleScope scope{*thread};
    store_element(all, i, make_node(i, make_array(*bytes, 1000)));
  }
  collect_full();
  for (int32_t i = 0; i < kCount; i += 2) store_element(all, i, Ref{});
  step_past_remembering();
  const size_t used = regions.used_count();
  regions.set_allowance(used + 4);
  while (gc.old_cycle.phase() != Phase::kIdle) {
    help_collect(*thread, os::kNoDeadline);
    ASSERT_FALSE(gc.evacuation.outcome().ran_out_of_space);
  }
  EXPECT_LE(regions.used_count(), used - 6);
  EXPECT_EQ(id_of(load_element(all, kCount - 1)), kCount - 1);
}

TEST_F(OldCycleRace, ACandidateIsPinnedBeforeItsTurn) {
  const Handle moved = make_node(1);
  promote_into_sparse_region();
  const Handle pinned = make_node(2, moved);
  promote_into_sparse_region();
  step_past_remembering();
  const Ref pinned_address = pinned.peek();
  const Ref moved_address = moved.peek();
  pin(pinned_address);
  finish_collections();
  EXPECT_EQ(pinned.peek(), pinned_address);
  EXPECT_NE(moved.peek(), moved_address);
  EXPECT_EQ(load_reference(pinned, kLeft), moved.peek());
  unpin(pinned_address);
}

TEST_F(OldCycleRace, AFullCollectionCutsIntoEachPhase) {
  for (const Phase phase : {Phase::kDue, Phase::kSnapshot, Phase::kMarking, Phase::kReclaiming,
                            Phase::kRemembering, Phase::kEvacuating}) {
    const Handle pair = make_pair(raw(phase));
    promote_into_sparse_region();
    step_to(phase);
    collect_full();
    EXPECT_EQ(gc.old_cycle.phase(), Phase::kIdle);
    EXPECT_EQ(gc.old_cycle.begun_count(), gc.old_cycle.ended_count());
    EXPECT_EQ(barrier_state.armed, 0);
    EXPECT_EQ(id_of(load_reference(pair, kLeft)), raw(phase) + 1);
  }
}

}  // namespace
}  // namespace bromo::heap
