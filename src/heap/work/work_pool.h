// The work that a trace has found and not yet done, and how its workers share it.
#pragma once

#include <bit>
#include <memory>
#include <span>
#include <vector>

#include "base/atomic.h"
#include "base/function_ref.h"
#include "base/mutex.h"
#include "heap/work/time_slice.h"
#include "layout/objects/region.h"

namespace bromo::heap {

// One address, whose meaning is the trace's own, or a range of slots that is still to be scanned.
class Task {
 public:
  // A longer run of slots is scanned a piece at a time, which bounds stacks and lets others help.
  static constexpr size_t kPieceSlots = 256;

  Task() = default;
  explicit Task(Address address) : bits_{address} {}
  Task(Ref* first, size_t pieces)
      : bits_{kIsRange | pieces << kPiecesShift | (address_of(first) - window_base)} {}

  bool is_range() const { return (bits_ & kIsRange) != 0; }
  Address address() const { return bits_; }
  std::span<Ref> range() const {
    const Address start = window_base + (bits_ & ((uint64_t{1} << kPiecesShift) - 1));
    return {at_address<Ref>(start), ((bits_ & ~kIsRange) >> kPiecesShift) * kPieceSlots};
  }

 private:
  static constexpr uint64_t kIsRange = uint64_t{1} << 63;
  static constexpr uint32_t kPiecesShift = std::countr_zero(kHeapLimit);

  uint64_t bits_;
};

class TaskStack : Immovable {
 public:
  TaskStack() = default;
  ~TaskStack();

  bool empty() const { return top_ == bottom_; }
  size_t size() const { return top_ - bottom_; }
  Task pop() { return *--top_; }
  void push(Task task) {
    if (top_ == limit_) [[unlikely]]
      grow();
    *top_++ = task;
  }

  // Pushes all but the first piece of `slots`, which may be a short one, and returns that piece.
  std::span<Ref> split(std::span<Ref> slots) {
    while (slots.size() > Task::kPieceSlots) {
      const size_t pieces = std::max<size_t>(slots.size() / Task::kPieceSlots / 2, 1);
      slots = slots.first(slots.size() - pieces * Task::kPieceSlots);
      push(Task{slots.data() + slots.size(), pieces});
    }
    return slots;
  }

  // Moves the oldest tasks to `to`. They tend to lead to the most work.
  void move_oldest(size_t count, std::vector<Task>& to);

 private:
  void grow();

  Task* bottom_ = nullptr;
  Task* top_ = nullptr;
  Task* limit_ = nullptr;
};

// The tasks that belong to no worker.
//
// Invariant: each task is in the pool, or on the stack of a worker that has entered and not yet
// left. Nobody reaches a safepoint in between, so in a pause an empty pool means that the trace is
// over.
//
// Each load barrier that copies enters and leaves the pool, so there is a shard for every few
// processors.
class WorkPool : Immovable {
 public:
  constexpr WorkPool() = default;

  void add(std::span<const Ref> objects);

  // Gives tasks to the pool if another worker wants some. Called now and then, between tasks.
  void share(TaskStack& stack) {
    if (load_relaxed(is_wanted_) && stack.size() > 1) give(stack);
  }
  // Returns false if the pool is empty. The workers that have tasks will then share them.
  bool refill(TaskStack& stack);

 protected:
  static constexpr uint32_t kMaxShards = 16;

  struct alignas(64) Shard {
    Mutex mutex;
    std::vector<Task> tasks;
    uint32_t entered = 0;  // Workers that have not left.
  };

  // The index of the shard of the caller's processor.
  static uint32_t nearest_shard();
  void give(TaskStack& stack);
  // Whether the caller is the only worker, and the pool is empty.
  bool is_last_and_empty();

  Shard shards_[kMaxShards];
  bool is_wanted_ = false;
};

// A pool, and the state of its workers, which threads borrow for as long as they work. So a Java
// thread can help without having buffers of its own, which a pause would have to visit.
//
// A Worker has a `stack`, and a `drain(effort)` that does about `effort` of its tasks.
template <typename Worker>
class WorkerGroup : public WorkPool {
 public:
  class Lease : bromo::Immovable {
   public:
    explicit Lease(WorkerGroup& group) : group_{group}, worker_{group.enter(shard_)} {}
    ~Lease() { group_.leave(shard_, worker_); }

    Worker* operator->() const { return &worker_; }
    Worker& operator*() const { return worker_; }

    // `find_roots` gives the worker a few more tasks, or returns false if there are no more roots.
    Progress work(const TimeSlice& slice, FunctionRef<bool()> find_roots) {
      constexpr int32_t kEffortPerCheck = 256;
      do {
        if (worker_.stack.empty() && !group_.refill(worker_.stack) && !find_roots()) {
          return group_.is_last_and_empty() ? Progress::kNeedsPause : Progress::kTaken;
        }
        worker_.drain(kEffortPerCheck);
        group_.share(worker_.stack);
      } while (!slice.is_over());
      return Progress::kMade;
    }

   private:
    WorkerGroup& group_;
    uint32_t shard_ = nearest_shard();
    Worker& worker_;
  };

  // Call `workers` and `dismiss` only while no thread is working on the trace.
  std::span<const std::unique_ptr<Worker>> workers() const { return workers_; }
  void dismiss() {
    for (std::vector<Worker*>& idle : idle_) idle.clear();
    workers_.clear();
    for (Shard& shard : shards_) std::vector<Task>{}.swap(shard.tasks);
  }

 private:
  Worker& enter(uint32_t shard) {
    const MutexLock lock{shards_[shard].mutex};
    ++shards_[shard].entered;
    if (idle_[shard].empty()) {
      const MutexLock hiring{workers_mutex_};
      return *workers_.emplace_back(std::make_unique<Worker>());
    }
    Worker& worker = *idle_[shard].back();
    idle_[shard].pop_back();
    return worker;
  }

  void leave(uint32_t shard, Worker& worker) {
    const MutexLock lock{shards_[shard].mutex};
    --shards_[shard].entered;
    worker.stack.move_oldest(worker.stack.size(), shards_[shard].tasks);
    idle_[shard].push_back(&worker);
  }

  Mutex workers_mutex_;
  std::vector<std::unique_ptr<Worker>> workers_;
  std::vector<Worker*> idle_[kMaxShards];
};

}  // namespace bromo::heap
