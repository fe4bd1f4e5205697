// The work that a trace has found and not yet done, and how its workers share it.
#pragma once

#include <span>
#include <vector>

#include "base/atomic.h"
#include "base/mutex.h"
#include "heap/workers.h"
#include "layout/object.h"

namespace bromo::heap {

// One address, whose meaning is the trace's own, or a range of slots that is still to be scanned.
class Task {
 public:
  // A longer run of slots is scanned a piece at a time, which bounds stacks and lets others help.
  static constexpr size_t kPieceSlots = 256;

  Task() = default;
  explicit Task(Address address) : bits_{address} {}
  explicit Task(std::span<Ref> slots)
      : bits_{kIsRange | slots.size() << kCountShift | address_of(slots.data()) / sizeof(Ref)} {}

  bool is_range() const { return (bits_ & kIsRange) != 0; }
  Address address() const { return bits_; }
  std::span<Ref> range() const {
    const Address start = (bits_ & ((uint64_t{1} << kCountShift) - 1)) * sizeof(Ref);
    return {at_address<Ref>(start), (bits_ & ~kIsRange) >> kCountShift};
  }

 private:
  static constexpr uint64_t kIsRange = uint64_t{1} << 63;
  static constexpr uint32_t kCountShift = 33;  // That leaves room for half of the longest array.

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

  // Pushes all but the first piece of `slots`, and returns that piece.
  std::span<Ref> split(std::span<Ref> slots) {
    while (slots.size() > Task::kPieceSlots) {
      const size_t half = (slots.size() + 1) / 2;
      push(Task{slots.subspan(half)});
      slots = slots.first(half);
    }
    return slots;
  }

  // The oldest tasks tend to lead to the most work.
  void move_oldest(size_t count, std::vector<Task>& to);

 private:
  void grow();

  Task* bottom_ = nullptr;
  Task* top_ = nullptr;
  Task* limit_ = nullptr;
};

// A trace begins with worker 0 alone, which needs no atomic instructions and wakes nobody. It
// recruits the helpers only once the trace has proved long enough to repay them.
class WorkPool : Immovable {
 public:
  // How many tasks a worker does between calls of `share`.
  static constexpr uint32_t kTasksPerShare = 64;

  // `help` is a helper's whole part in the trace. It begins with `join`.
  explicit WorkPool(const Job& help) : help_{help}, may_recruit_{worker_count() > 1} {}

  bool is_parallel() const { return is_parallel_; }

  // Called now and then, between tasks. It may make the trace parallel.
  void share(TaskStack& stack) {
    if (!is_parallel_) {
      if (may_recruit_ && ++solo_shares_ > kSoloShares) recruit();
    } else if (load_relaxed(is_wanted_) && stack.size() > 1) {
      give(stack);
    }
  }

  // False if the trace is over.
  bool join();
  // Waits for more tasks for an empty stack. False once every worker has run out.
  bool refill(TaskStack& stack);
  // Worker 0 calls it when `refill` has failed, and may then go on alone.
  void finish();

 private:
  static constexpr uint32_t kSoloShares = 64;

  void recruit();
  void give(TaskStack& stack);
  bool can_proceed() const { return load_relaxed(shared_count_) != 0 || load_relaxed(busy_) == 0; }

  const Job& help_;
  bool may_recruit_;
  bool is_parallel_ = false;
  bool is_wanted_ = false;
  uint32_t solo_shares_ = 0;

  alignas(64) Mutex mutex_;
  ConditionVariable changed_;
  std::vector<Task> shared_;
  size_t shared_count_ = 0;  // For waiters that do not hold the mutex.
  uint32_t busy_ = 1;
  uint32_t waiting_ = 0;
};

}  // namespace bromo::heap
