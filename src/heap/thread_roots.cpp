#include "heap/thread_roots.h"

#include "heap/marking.h"
#include "heap/mutator_space.h"
#include "layout/frame_walker.h"
#include "threads/safepoint.h"

namespace bromo::heap {
namespace {

constexpr int64_t kEffortOfFrame = 4;

class RootVisitor : Immovable {
 public:
  RootVisitor(Copier& copier, bool takes_snapshot)
      : copier_{copier}, takes_snapshot_{takes_snapshot} {}
  ~RootVisitor() { marking.hand_over(shaded); }

  void visit(Ref& slot) {
    const Ref survivor = copier_.evacuate(slot);
    if (survivor != slot) slot = survivor;
    has_seen_movable |= is_movable(survivor);
    if (takes_snapshot_ && !survivor.is_null()) Marking::shade(survivor, shaded);
  }

  bool has_seen_movable = false;
  std::vector<Ref> shaded;

 private:
  Copier& copier_;
  bool takes_snapshot_;
};

}  // namespace

void ThreadRoots::begin(const EvacuationPlan& plan, Copier& copier) {
  takes_snapshot_ = plan.marking_role == MarkingRole::kTakesSnapshot;
  stale_.clear();
  next_ = 0;
  for (Thread* thread = first_thread(); thread != nullptr; thread = thread->next) {
    if (thread->root_status == RootStatus::kAllOld && !plan.visits_idle_threads) continue;
    __builtin_prefetch(thread->first_handles);
    __builtin_prefetch(&thread->lock_base);
    __builtin_prefetch(&thread->jni_locks);
    stale_.push_back(thread);
  }
  RootVisitor roots{copier, takes_snapshot_};
  for (Thread* thread : stale_) {
    if (thread->allocation_limit != 0) mutator_space.retire_buffer(*thread);
    roots.has_seen_movable = false;
    thread->visit_roots_outside_frames([&](Ref& slot) { roots.visit(slot); });
    thread->holds_movable_roots = roots.has_seen_movable;
    thread->root_status = RootStatus::kStale;
  }
}

// The thread may have ended by now. Its memory is never freed, and is then not kStale.
bool ThreadRoots::visit_next(Copier& copier) {
  const size_t index = fetch_add(next_, 1);
  if (index >= stale_.size()) return false;
  visit_frames(*stale_[index], copier);
  return true;
}

// Race: the owner wakes up meanwhile. The pause left its poll armed, so it claims its roots before
// it touches a frame. Only one of the two wins the swap, and the owner waits for the other.
void ThreadRoots::visit_frames(Thread& owner, Copier& copier) const {
  if (!compare_and_set(owner.root_status, RootStatus::kStale, RootStatus::kBeingVisited)) return;
  RootVisitor roots{copier, takes_snapshot_};
  for (FrameWalker frames{owner}; !frames.done(); frames.next()) {
    visit_references(frames.frame(), [&](Ref& slot) { roots.visit(slot); });
    copier.charge(kEffortOfFrame);
  }
  if (takes_snapshot_) Marking::shade_running_methods(owner, roots.shaded);
  const bool holds_movable = roots.has_seen_movable || owner.holds_movable_roots;
  store_release(owner.root_status, holds_movable ? RootStatus::kInUse : RootStatus::kAllOld);
}

}  // namespace bromo::heap
