#include "heap/work/work_pool.h"

#include <sched.h>

#include <algorithm>
#include <cstdlib>

#include "base/check.h"
#include "base/os/spare_memory.h"
#include "heap/work/workers.h"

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
  bottom_ = static_cast<Task*>(
      reallocate_needed(bottom_, capacity * sizeof(Task), "the collector's work"));
  top_ = bottom_ + count;
  limit_ = bottom_ + capacity;
}

void TaskStack::move_oldest(size_t count, std::vector<Task>& to) {
  to.insert(to.end(), bottom_, bottom_ + count);
  // A deep stack fills the gap from its top instead of moving all the way down.
  std::copy(size() > 4 * count ? top_ - count : bottom_ + count, top_, bottom_);
  top_ -= count;
}

uint32_t WorkPool::nearest_shard() {
  const uint32_t count = shard_count(kMaxShards);
  return count == 1 ? 0 : static_cast<uint32_t>(sched_getcpu()) % count;
}

void WorkPool::add(std::span<const Ref> objects) {
  Shard& shard = shards_[nearest_shard()];
  const MutexLock lock{shard.mutex};
  for (const Ref object : objects) shard.tasks.emplace_back(object.address());
}

void WorkPool::give(TaskStack& stack) {
  Shard& shard = shards_[nearest_shard()];
  const MutexLock lock{shard.mutex};
  stack.move_oldest(std::min(stack.size() / 2, kMaxSharedTasks), shard.tasks);
  store_relaxed(is_wanted_, false);
}

bool WorkPool::refill(TaskStack& stack) {
  const uint32_t count = shard_count(kMaxShards);
  for (uint32_t tried = 0, index = nearest_shard(); tried < count; ++tried, ++index) {
    Shard& shard = shards_[index % count];
    const MutexLock lock{shard.mutex};
    const size_t taken = std::min((shard.tasks.size() + 1) / 2, kMaxTakenTasks);
    if (taken == 0) continue;
    for (const Task task : std::span{shard.tasks}.last(taken)) stack.push(task);
    shard.tasks.resize(shard.tasks.size() - taken);
    store_relaxed(is_wanted_, false);
    return true;
  }
  store_relaxed(is_wanted_, true);
  return false;
}

// Holds all the shards' locks at once, or else a worker could carry tasks from a later shard to an
// earlier one.
bool WorkPool::is_last_and_empty() {
  uint32_t entered = 0;
  uint32_t locked = 0;
  bool is_empty = true;
  while (locked < shard_count(kMaxShards) && is_empty && entered <= 1) {
    Shard& shard = shards_[locked++];
    shard.mutex.lock();
    entered += shard.entered;
    is_empty = shard.tasks.empty();
  }
  for (Shard& shard : std::span{shards_, locked}) shard.mutex.unlock();
  return is_empty && entered == 1;
}

}  // namespace bromo::heap
