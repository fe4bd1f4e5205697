#include "heap/evacuation/thread_roots.h"

#include "heap/marking/marking.h"
#include "heap/space/mutator_space.h"
#include "layout/frames/frame_walker.h"
#include "threads/safepoint.h"

namespace bromo::heap {
namespace {

constexpr int64_t kEffortOfFrame = 4;
constexpr int kFramesPerVisit = 64;

class RootVisitor : Immovable {
 public:
  RootVisitor(Copier& copier, Marking& marking, bool takes_snapshot)
      : copier_{copier}, marking_{marking}, takes_snapshot_{takes_snapshot} {}
  ~RootVisitor() { marking_.hand_over(shaded); }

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
  Marking& marking_;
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
  RootVisitor roots{copier, marking_, takes_snapshot_};
  for (Thread* thread : stale_) {
    if (thread->allocation_limit != 0) mutator_space.retire_tlab(*thread);
    roots.has_seen_movable = false;
    thread->visit_roots_outside_frames([&](Ref& slot) { roots.visit(slot); });
    thread->holds_movable_roots = roots.has_seen_movable;
    thread->last_visited_fp = 0;
    thread->root_status = RootStatus::kStale;
  }
}

Thread* ThreadRoots::take_thread() {
  if (load_relaxed(unfinished_count_) != 0) {
    const MutexLock lock{mutex_};
    if (!unfinished_.empty()) {
      Thread* thread = unfinished_.back();
      unfinished_.pop_back();
      store_relaxed(unfinished_count_, unfinished_.size());
      return thread;
    }
  }
  if (load_relaxed(next_) >= stale_.size()) return nullptr;
  const size_t index = fetch_add(next_, 1);
  return index < stale_.size() ? stale_[index] : nullptr;
}

// The thread may have ended by now. Its memory is never freed, and is then not kStale.
bool ThreadRoots::visit_next(Copier& copier) {
  Thread* owner = take_thread();
  if (owner == nullptr) return false;
  copier.charge(kEffortOfFrame);
  if (visit_some_frames(*owner, copier)) {
    const MutexLock lock{mutex_};
    unfinished_.push_back(owner);
    store_relaxed(unfinished_count_, unfinished_.size());
  }
  return true;
}

// Race: the owner runs meanwhile. The pause left its poll armed, so it claims its newest frames
// before it touches any, and from then on its watermark keeps it out of the stale frames. A visit
// ends only at a Java method's frame, as the return from such a frame is sure to poll.
bool ThreadRoots::visit_some_frames(Thread& owner, Copier& copier) const {
  const RootStatus status =
      compare_and_exchange(owner.root_status, RootStatus::kStale, RootStatus::kBeingVisited);
  if (status != RootStatus::kStale) return status == RootStatus::kBeingVisited;
  RootVisitor roots{copier, marking_, takes_snapshot_};
  const auto [first_fp, first_pc] = owner.first_stale_frame;
  FrameWalker frames = owner.last_visited_fp == 0 ? FrameWalker{owner, FrozenFrames::kSkip}
                                                  : FrameWalker{first_fp, first_pc};
  Address last_fp = 0;
  for (int count = 1; !frames.done() && last_fp == 0; frames.next(), ++count) {
    const Frame& frame = frames.frame();
    visit_references(frame, [&](Ref& slot) { roots.visit(slot); });
    if (takes_snapshot_) Marking::shade_running_method(frame, roots.shaded);
    copier.charge(kEffortOfFrame);
    const bool is_java = frame.kind == FrameKind::kTemplate || frame.kind == FrameKind::kOptimized;
    if (count >= kFramesPerVisit && is_java) last_fp = frame.fp;
  }
  if (roots.has_seen_movable) store_relaxed(owner.holds_movable_roots, true);
  if (!frames.done()) {
    owner.first_stale_frame = {frames.frame().fp, frames.frame().pc};
    store_release(owner.last_visited_fp, last_fp);
    store_release(owner.root_status, RootStatus::kStale);
    return true;
  }
  atomic_exchange(owner.root_status, RootStatus::kAllOld);
  if (load_acquire(owner.holds_movable_roots)) store_release(owner.root_status, RootStatus::kInUse);
  return false;
}

}  // namespace bromo::heap
