#include "heap/work_pool.h"

#include <algorithm>
#include <cstdlib>

#include "base/check.h"
#include "base/os.h"

namespace bromo::heap {
namespace {

constexpr size_t kInitialTasks = 1024;
constexpr size_t kMaxSharedTasks = 4096;
// Waking a sleeper takes about this long, so a shorter wait is better spent spinning.
constexpr int64_t kSpinNanos = 50'000;

}  // namespace

TaskStack::~TaskStack() { std::free(bottom_); }

void TaskStack::grow() {
  const size_t count = size();
  const size_t capacity = std::max(2 * count, kInitialTasks);
  bottom_ = static_cast<Task*>(std::realloc(bottom_, capacity * sizeof(Task)));
  if (bottom_ == nullptr) fatal("the collector has no memory for {} tasks", capacity);
  top_ = bottom_ + count;
  limit_ = bottom_ + capacity;
}

void TaskStack::move_oldest(size_t count, std::vector<Task>& to) {
  to.insert(to.end(), bottom_, bottom_ + count);
  // A deep stack fills the gap from its top instead of moving all the way down.
  std::copy(size() > 4 * count ? top_ - count : bottom_ + count, top_, bottom_);
  top_ -= count;
}

void WorkPool::recruit() {
  is_parallel_ = true;
  recruit_helpers(help_);
}

void WorkPool::give(TaskStack& stack) {
  {
    const MutexLock lock{mutex_};
    stack.move_oldest(std::min(stack.size() / 2, kMaxSharedTasks), shared_);
    store_relaxed(shared_count_, shared_.size());
    store_relaxed(is_wanted_, false);
  }
  changed_.notify_all();
}

bool WorkPool::join() {
  const MutexLock lock{mutex_};
  if (busy_ == 0 && shared_.empty()) return false;
  store_relaxed(busy_, busy_ + 1);
  return true;
}

bool WorkPool::refill(TaskStack& stack) {
  if (!is_parallel_) return false;
  const MutexLock lock{mutex_};
  store_relaxed(busy_, busy_ - 1);
  ++waiting_;
  while (!can_proceed()) {
    store_relaxed(is_wanted_, true);
    mutex_.unlock();
    const int64_t deadline = os::monotonic_nanos() + kSpinNanos;
    while (!can_proceed() && os::monotonic_nanos() < deadline) {
    }
    mutex_.lock();
    if (!can_proceed() && load_relaxed(is_wanted_)) changed_.wait(mutex_);
  }
  if (shared_.empty()) {
    changed_.notify_all();
    return false;
  }
  for (size_t count = (shared_.size() + waiting_ - 1) / waiting_; count > 0; --count) {
    stack.push(shared_.back());
    shared_.pop_back();
  }
  --waiting_;
  store_relaxed(shared_count_, shared_.size());
  store_relaxed(busy_, busy_ + 1);
  return true;
}

void WorkPool::finish() {
  if (is_parallel_) dismiss_helpers();
  is_parallel_ = may_recruit_ = false;
}

}  // namespace bromo::heap
