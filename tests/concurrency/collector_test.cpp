// Threads change a shared graph while each of them also takes steps of the collector.
#include <random>

#include "concurrency/racing.h"
#include "heap/cycles/collector_state.h"
#include "unit/heap/test_heap.h"

namespace bromo::heap {
namespace {

constexpr int32_t kSlots = 300;
constexpr uint32_t kRounds = 6'000;

size_t offset_of_slot(size_t index) { return kArrayElementsOffset + index * sizeof(Ref); }

class ConcurrentCollector : public testing::Test, protected TestHeap {
 protected:
  ConcurrentCollector() : TestHeap{8 * kMiB, kRacerCount} {
    mutable_options().verify_heap = false;
    shorten_pauses();
  }

  // A node whose id is the identity hash of its left child.
  Handle make_pair(Thread& racer) const {
    const Handle child = *allocate_instance(racer, *node);
    const Handle parent = *allocate_instance(racer, *node);
    store<int32_t>(parent, kId, identity_hash(child.peek()));
    store_reference(parent, kLeft, child);
    return parent;
  }

  static bool is_sound(Ref pair) {
    return pair.is_null() || id_of(pair) == identity_hash(load_reference(pair, kLeft));
  }

  void stir_collector(Thread& racer, uint32_t round) const {
    BROMO_CHECK(allocate_array(racer, *bytes, 1000));
    if (round % 1000 == 0) gc.old_cycle.request(Cause::kStress);
    if (round % 16 == 0) help_collect(racer, 0);
    racer.poll();
  }
};

TEST_F(ConcurrentCollector, ObjectsKeepTheirFieldsAndHashes) {
  const Handle table{vm_roots.add(make_array(*objects, kSlots).peek())};
  race([&](Thread& racer, uint32_t number) {
    std::minstd_rand random{number + 1};
    for (uint32_t round = 0; round < kRounds; ++round) {
      const HandleScope scope{racer};
      const Handle pair = make_pair(racer);
      const size_t offset = offset_of_slot(random() % kSlots);
      ASSERT_TRUE(is_sound(exchange_reference(table.peek(), offset, pair.peek())));
      stir_collector(racer, round);
    }
  });
  vm_roots.remove(table.slot());
  EXPECT_GT(count_of(Collector::kYoung), 0U);
  EXPECT_GT(count_of(Collector::kOld), 0U);
}

TEST_F(ConcurrentCollector, RootTablesFollowTheirObjects) {
  race([&](Thread& racer, uint32_t /*number*/) {
    std::vector<std::pair<Ref*, Ref*>> roots(kSlots);
    for (uint32_t round = 0; round < kRounds + kSlots; ++round) {
      const HandleScope scope{racer};
      auto& [strong, faint] = roots[round % kSlots];
      if (strong != nullptr) {
        ASSERT_TRUE(is_sound(Handle{strong}.peek()));
        ASSERT_EQ(RootTable::load_weak(faint), Handle{strong}.peek());
        vm_roots.remove(strong);
        vm_weak_roots.remove(faint);
      }
      if (round >= kRounds) continue;
      const Handle pair = make_pair(racer);
      strong = vm_roots.add(pair.peek());
      faint = vm_weak_roots.add(pair.peek());
      stir_collector(racer, round);
    }
  });
}

}  // namespace
}  // namespace bromo::heap
