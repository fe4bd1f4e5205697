#include "threads/safepoint.h"

#include <gtest/gtest.h>

#include <thread>

#include "base/os/os.h"

namespace bromo {
namespace {

// Attached threads that keep two counters equal at every poll and while they are not running.
class SafepointTest : public testing::Test {
 protected:
  struct Worker {
    Thread* thread = nullptr;
    uint64_t first = 0;
    uint64_t second = 0;
    std::thread os_thread;
  };

  SafepointTest() {
    for (Worker& worker : workers) worker.os_thread = std::thread{[&] { work(worker); }};
    for (Worker& worker : workers) {
      while (load_acquire(worker.thread) == nullptr) os::yield();
    }
  }

  ~SafepointTest() override {
    store_release(is_over_, true);
    self.detach();
    for (Worker& worker : workers) worker.os_thread.join();
  }

  static bool is_at_rest(const Worker& worker) {
    const uint64_t first = load_relaxed(worker.first);
    os::yield();
    return load_relaxed(worker.second) == first;
  }

  Thread& self = Thread::attach();
  Worker workers[3];

 private:
  void work(Worker& worker) const {
    Thread& thread = Thread::attach();
    store_release(worker.thread, &thread);
    while (!load_acquire(is_over_)) {
      fetch_add(worker.first, 1);
      if (fetch_add(worker.second, 1) % 2 == 0) {
        thread.poll();
      } else {
        const BlockedScope in_native{thread, ThreadState::kNative};
        os::yield();
      }
    }
    thread.detach();
  }

  bool is_over_ = false;
};

TEST_F(SafepointTest, WorldStopHoldsEveryThread) {
  for (int round = 0; round < 100; ++round) {
    const WorldStop stop{self, "test"};
    const WorldStop nested{self, "nested"};
    for (const Worker& worker : workers) ASSERT_TRUE(is_at_rest(worker));
  }
  EXPECT_FALSE(world_is_stopped());
}

TEST_F(SafepointTest, HandshakeHoldsOnlyItsTarget) {
  const ThreadStop stop{self, *workers[0].thread};
  const uint64_t held = load_relaxed(workers[0].first);
  const uint64_t goal = load_relaxed(workers[1].first) + 100;
  while (load_relaxed(workers[1].first) < goal) os::yield();
  EXPECT_EQ(load_relaxed(workers[0].first), held);
}

TEST(Parker, GrantsDoNotAddUp) {
  Parker parker;
  parker.unpark();
  parker.unpark();
  EXPECT_TRUE(parker.park(os::kNoDeadline));
  EXPECT_FALSE(parker.park(os::deadline_after(1000)));
}

TEST(Thread, LockStackGrowsAndKeepsItsEntries) {
  Thread& thread = Thread::attach();
  for (uint32_t i = 1; i <= 100; ++i) thread.push_lock({Ref::from_bits(i), 0});
  EXPECT_TRUE(thread.lock_base[-1].object.is_null());
  uint32_t sum = 0;
  thread.visit_roots([&](Ref& root) { sum += root.bits(); });
  EXPECT_EQ(sum, 5050U);
  thread.detach();
}

}  // namespace
}  // namespace bromo
