// The order that each shared sequence gives. An emulator keeps its host's stronger order, so
// running them proves nothing: their instructions are stated here, and put to the memory model.
#include <gtest/gtest.h>

#include "codegen/native_calls.h"
#include "target/arm64/cpu_features.h"
#include "unit/codegen/arm64/memory_model.h"

namespace bromo::codegen {
namespace {

using enum MemoryOrder;
using enum Size;

constexpr Register kObject = kArgumentRegisters[0];
constexpr Register kValue = kArgumentRegisters[1];
constexpr Register kType = kArgumentRegisters[2];
constexpr Memory kField{kObject, 8};

auto load(MemoryOrder order = kPlain) {
  return [=](JavaMasm& masm) { masm.load(k32, kValue, kField, order); };
}
auto store(MemoryOrder order = kPlain) {
  return [=](JavaMasm& masm) { masm.store(k32, kField, kValue, order); };
}
auto fence(Fence kind) {
  return [=](JavaMasm& masm) { masm.fence(kind); };
}
auto with_slow_path(auto emit) {
  return [=](JavaMasm& masm) {
    Label slow;
    emit(masm, slow);
    masm.bind(slow);
  };
}

const auto kCompareAndSet = [](JavaMasm& m) {
  m.compare_and_set(k32, kField, kValue, kSequential);
};
const auto kExchange = [](JavaMasm& m) { m.exchange(k32, kField, kValue, kSequential); };
const auto kFetchAndAdd = [](JavaMasm& m) { m.fetch_and_add(k32, kField, kValue, kSequential); };
const auto kLock = with_slow_path([](JavaMasm& m, Label& slow) { m.lock_object(kObject, slow); });
const auto kUnlock =
    with_slow_path([](JavaMasm& m, Label& slow) { m.unlock_object(kObject, slow); });
const auto kAllocate =
    with_slow_path([](JavaMasm& m, Label& slow) { m.allocate_instance(kObject, kType, slow); });
const auto kAllocateArray = with_slow_path([](JavaMasm& m, Label& slow) {
  m.allocate_array(kObject, kType, ValueKind::kInt, kValue, slow);
});

// --- The instructions

std::string listing(Emit emit) {
  std::string text;
  for (const std::string& each : memory_instructions(emit))
    text += (text.empty() ? "" : ", ") + each;
  return text;
}

std::string either(const char* with_lse, const char* without) {
  return arm64::cpu_features().lse ? with_lse : without;
}

TEST(Fences, OfVolatileAccessesAndAtomics) {
  EXPECT_EQ(listing(load(kAcquire)), "ldar");
  EXPECT_EQ(listing([](JavaMasm& m) { m.load_value(ValueKind::kByte, kValue, kField, kAcquire); }),
            "ldarb");
  EXPECT_EQ(listing(store(kRelease)), "stlr");
  EXPECT_EQ(listing(kCompareAndSet), either("casal", "ldaxr, stlxr, dmb ish"));
  EXPECT_EQ(listing(kExchange), either("swpal", "ldaxr, stlxr, dmb ish"));
  EXPECT_EQ(listing(kFetchAndAdd), either("ldaddal", "ldaxr, stlxr, dmb ish"));
  EXPECT_EQ(listing(fence(Fence::kAcquire)), "dmb ishld");
  EXPECT_EQ(listing(fence(Fence::kStoreStore)), "dmb ishst");
  EXPECT_EQ(listing(fence(Fence::kRelease)), "dmb ish");
  EXPECT_EQ(listing(fence(Fence::kFull)), "dmb ish");
}

TEST(Fences, OfAllocationAndLocks) {
  EXPECT_EQ(listing(kAllocate), "ldr, ldr, ldr, str, str, dmb ishst");
  EXPECT_EQ(listing(kAllocateArray), "ldr, ldr, str, str, str, dmb ishst");
  // The first update reserves the lock, and the second takes an ordinary one.
  const std::string acquire = either("casa", "ldaxr, stxr");
  EXPECT_EQ(listing(kLock), "ldr, ldr, str, str, ldr, ldr, ldur, ldr, ldr, ldr, " + acquire +
                                ", str, ldr, " + acquire + ", ldr, str");
  EXPECT_EQ(listing(kUnlock),
            "ldr, ldur, ldur, ldr, " + either("casl", "ldxr, stlxr") + ", ldr, str");
}

TEST(Fences, OfBarriersThePollAndTransitions) {
  const auto armed = [](auto emit) {
    return listing([&](JavaMasm& masm) {
      masm.expect_arming(Arming::kSeldom);
      emit(masm);
    });
  };
  EXPECT_EQ(armed([](JavaMasm& m) { m.load_reference(kValue, kField, kAcquire); }), "ldar, ldr");
  EXPECT_EQ(armed([](JavaMasm& m) { m.store_reference(kField, kValue, kRelease); }),
            "ldrb, stlr, ldr, strb");
  EXPECT_EQ(listing(with_slow_path([](JavaMasm& m, Label& slow) { m.poll(slow); })), "ldr");
  EXPECT_EQ(listing(&leave_java), "str, stlr");
  EXPECT_EQ(listing(&reenter_java),
            either("swpal", "ldaxr, stlxr, dmb ish") + ", ldr, dmb ishld, str");
}

// --- What they forbid. Each test also shows that the model allows the outcome without them.

enum Location : uint8_t { kData, kFlag, kOther };

constexpr Access kOwn{};
constexpr Access reads(Location at, int value) { return {at, value, {}}; }
constexpr Access writes(Location at, int value) { return {at, {}, value}; }
constexpr Access updates(Location at, int from, int to) { return {at, from, to}; }
constexpr Access reads_through_last(Location at, int value) { return {at, value, {}, true}; }

ModelThread wrote_data() { return ModelThread{}.run(store(), {writes(kData, 1)}); }
ModelThread released_flag() { return wrote_data().run(store(kRelease), {writes(kFlag, 1)}); }
ModelThread misses_data_after(ModelThread thread) { return thread.run(load(), {reads(kData, 0)}); }
ModelThread acquires_flag_and_misses_data() {
  return misses_data_after(ModelThread{}.run(load(kAcquire), {reads(kFlag, 1)}));
}

TEST(MemoryModel, AVolatileStorePublishesAndStaysBeforeAVolatileLoad) {
  EXPECT_FALSE(is_allowed({released_flag(), acquires_flag_and_misses_data()}));
  EXPECT_TRUE(
      is_allowed({wrote_data().run(store(), {writes(kFlag, 1)}), acquires_flag_and_misses_data()}));

  const auto misses = [](Location own, Location other, MemoryOrder load_order) {
    return ModelThread{}
        .run(store(kRelease), {writes(own, 1)})
        .run(load(load_order), {reads(other, 0)});
  };
  EXPECT_FALSE(is_allowed({misses(kData, kFlag, kAcquire), misses(kFlag, kData, kAcquire)}));
  EXPECT_TRUE(is_allowed({misses(kData, kFlag, kAcquire), misses(kFlag, kData, kPlain)}));
}

TEST(MemoryModel, ReadersAgreeOnTheOrderOfVolatileStores) {
  const auto disagree = [](MemoryOrder order) {
    const auto sees = [&](Location first, Location second) {
      return ModelThread{}.run(load(order), {reads(first, 1)}).run(load(order), {reads(second, 0)});
    };
    return is_allowed({ModelThread{}.run(store(kRelease), {writes(kData, 1)}),
                       ModelThread{}.run(store(kRelease), {writes(kFlag, 1)}), sees(kData, kFlag),
                       sees(kFlag, kData)});
  };
  EXPECT_FALSE(disagree(kAcquire));
  EXPECT_TRUE(disagree(kPlain));
}

TEST(MemoryModel, ARacingReaderFindsTheHeaderAndTheFinalFields) {
  const ModelThread reader =
      ModelThread{}.run(load(), {reads(kFlag, 1)}).run(load(), {reads_through_last(kData, 0)});
  const auto is_seen_unfinished = [&](ModelThread writer) {
    return is_allowed({writer.run(store(), {writes(kFlag, 1)}), reader});
  };
  EXPECT_FALSE(
      is_seen_unfinished(ModelThread{}.run(kAllocate, {kOwn, kOwn, kOwn, kOwn, writes(kData, 1)})));
  EXPECT_FALSE(is_seen_unfinished(
      ModelThread{}.run(kAllocateArray, {kOwn, kOwn, kOwn, writes(kData, 1), writes(kOther, 1)})));
  EXPECT_FALSE(is_seen_unfinished(wrote_data().run(fence(Fence::kStoreStore), {})));
  EXPECT_TRUE(is_seen_unfinished(wrote_data()));
}

TEST(MemoryModel, APermitComesWithWhatTheInitialiserWrote) {
  ModelThread user = ModelThread{}.run(load(), {reads(kFlag, 1)});
  EXPECT_TRUE(is_allowed({released_flag(), misses_data_after(user)}));
  EXPECT_FALSE(
      is_allowed({released_flag(), misses_data_after(user.run(fence(Fence::kAcquire), {}))}));
}

TEST(MemoryModel, TheNextOwnerOfALockSeesWhatTheLastOneWrote) {
  constexpr size_t kAccessesOfLock = 16;
  constexpr size_t kReservingUpdate = 10;
  constexpr size_t kOrdinaryUpdate = 13;
  const auto owner = wrote_data().run(
      kUnlock, {kOwn, kOwn, kOwn, reads(kFlag, 0), updates(kFlag, 0, 1), kOwn, kOwn});
  for (const size_t update : {kReservingUpdate, kOrdinaryUpdate}) {
    std::vector<Access> accesses(kAccessesOfLock, kOwn);
    accesses[update] = updates(kFlag, 1, 2);
    const auto next_owner = misses_data_after(ModelThread{}.run(kLock, accesses));
    EXPECT_FALSE(is_allowed({owner, next_owner}));
    EXPECT_TRUE(is_allowed({wrote_data().run(store(), {writes(kFlag, 1)}), next_owner}));
  }
}

// Stores the flag, and then misses the data.
ModelThread fenced_opponent() {
  return misses_data_after(
      ModelThread{}.run(store(), {writes(kFlag, 1)}).run(fence(Fence::kFull), {}));
}

TEST(MemoryModel, NoAccessPassesASequentialUpdate) {
  const auto is_passed = [](Emit update) {
    return is_allowed(
        {wrote_data().run(update, {updates(kOther, 0, 1)}).run(load(), {reads(kFlag, 0)}),
         fenced_opponent()});
  };
  EXPECT_FALSE(is_passed(kCompareAndSet));
  EXPECT_FALSE(is_passed(kExchange));
  EXPECT_FALSE(is_passed(kFetchAndAdd));
  EXPECT_TRUE(is_passed([](JavaMasm& m) { m.exchange(k32, kField, kValue, kAcquire); }));
}

TEST(MemoryModel, NoThreadRunsJavaDuringASafepoint) {
  // The data is the thread's state, and the flag its poll word.
  const auto returns =
      ModelThread{}.run(&reenter_java, {updates(kData, 0, 1), reads(kFlag, 0), kOwn});
  EXPECT_FALSE(is_allowed({returns, fenced_opponent()}));
  EXPECT_TRUE(is_allowed({wrote_data().run(load(), {reads(kFlag, 0)}), fenced_opponent()}));
}

TEST(MemoryModel, TransitionsHandOverTheStackAndTheHeap) {
  const auto leaves = ModelThread{}.run(&leave_java, {writes(kData, 1), writes(kFlag, 1)});
  EXPECT_FALSE(is_allowed({leaves, acquires_flag_and_misses_data()}));
  const auto returns =
      ModelThread{}.run(&reenter_java, {updates(kOther, 0, 1), reads(kFlag, 1), kOwn});
  EXPECT_FALSE(is_allowed({released_flag(), misses_data_after(returns)}));
}

}  // namespace
}  // namespace bromo::codegen
