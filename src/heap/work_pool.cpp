#include "heap/work_pool.h"

#include <algorithm>
#include <cstdlib>

#include "base/check.h"

namespace bromo::heap {
namespace {

constexpr size_t kInitialTasks = 1024;
constexpr size_t kMaxSharedTasks = 4096;
constexpr size_t kMaxTakenTasks = 256;

}  // namespace

TaskStack::~TaskStack() { std::free(bottom_); }

void TaskStack::grow() {
  const size_t count = size();
  const size_t capacity = std::max(2 * count, kInitialTasks);
  bottom_ = static_cast<Task*>(std::realloc(bottom_, capacity * sizeof(Task)));
  if (bottom_ == nullptr) exit_for_lack_of_memory("the collector's work");
  top_ = bottom_ + count;
  limit_ = bottom_ + capacity;
}

void TaskStack::move_oldest(size_t count, std::vector<Task>& to) {
  to.insert(to.end(), bottom_, bottom_ + count);
  // A deep stack fills the gap from its top instead of moving all the way down.
  std::copy(size() > 4 * count ? top_ - count : bottom_ + count, top_, bottom_);
  top_ -= count;
}

void WorkPool::add(std::span<const Ref> objects) {
  const MutexLock lock{mutex_};
  for (const Ref object : objects) shared_.emplace_back(object.address());
}

void WorkPool::give(TaskStack& stack) {
  const MutexLock lock{mutex_};
  stack.move_oldest(std::min(stack.size() / 2, kMaxSharedTasks), shared_);
  store_relaxed(is_wanted_, false);
}

bool WorkPool::refill(TaskStack& stack) {
  const MutexLock lock{mutex_};
  store_relaxed(is_wanted_, shared_.empty());
  const size_t count = std::min((shared_.size() + 1) / 2, kMaxTakenTasks);
  for (const Task task : std::span{shared_}.last(count)) stack.push(task);
  shared_.resize(shared_.size() - count);
  return count != 0;
}

}  // namespace bromo::heap
