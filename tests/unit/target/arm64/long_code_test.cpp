// Branches and addresses beyond the reach of one instruction, checked by running the code.
#include <gtest/gtest.h>

#include "target/code_patching.h"
#include "unit/target/run_generated.h"

namespace bromo::arm64 {
namespace {

using enum Predicate;
using enum Size;

constexpr Register kCount = kResultRegister;

// Instructions that no label or branch separates. Each adds 1.
void count_through(Masm& masm, uint32_t bytes) {
  for (uint32_t done = 0; done < bytes; done += kInstructionBytes) masm.increment(k64, kCount);
}

// With each of the three kinds of conditional branch, which are taken for 1, 2 and 3.
void branch_on_first(Masm& masm, Label& target) {
  masm.branch(kEqual, k64, kFirst, 3, target);
  masm.subtract(k64, kSecond, kFirst, 2);
  masm.branch_if_zero(k64, kSecond, target);
  masm.branch(kAnySet, k64, kFirst, 1, target);
}

TEST(LongCode, ConditionalBranchesReachForwardsAndBackwards) {
  for (const uint32_t bytes : {32 * kKiB - 8, 32 * kKiB, kMiB + 4}) {
    for (const uint64_t choice : {0, 1, 2, 3}) {
      const uint64_t forwards = run_generated({choice}, [&](Masm& masm) {
        Label end;
        masm.move(k64, kCount, 0);
        branch_on_first(masm, end);
        count_through(masm, bytes);
        masm.bind(end);
      });
      EXPECT_EQ(forwards, choice == 0 ? bytes / 4 : 0);
      const uint64_t backwards = run_generated({0, 0, choice}, [&](Masm& masm) {
        Label start;
        masm.move(k64, kCount, 0);
        masm.bind(start);
        count_through(masm, bytes);
        masm.move(k64, kFirst, kThird);
        masm.move(k64, kThird, 0);
        branch_on_first(masm, start);
      });
      EXPECT_EQ(backwards, choice == 0 ? bytes / 4 : bytes / 2);
    }
  }
}

TEST(LongCode, EveryInstructionMayBeABranchToTheEnd) {
  const uint64_t result = run_generated({2}, [](Masm& masm) {
    Label end;
    masm.move(k64, kCount, 7);
    for (int i = 0; i < 40'000; ++i) masm.branch(kAnySet, k64, kFirst, i == 30'000 ? 2 : 1, end);
    masm.move(k64, kCount, 0);
    masm.bind(end);
  });
  EXPECT_EQ(result, 7U);
}

TEST(LongCode, NoVeneerSplitsARelocationOrATable) {
  static constexpr uint32_t kEntries = 6000;
  for (uint32_t before = 12 * kKiB - 48; before < 12 * kKiB; before += kInstructionBytes) {
    const uint64_t result = run_generated({0}, [&](Masm& masm) {
      Label end;
      Label table;
      masm.branch(kAnySet, k64, kFirst, 1, end);
      count_through(masm, before);
      masm.move(k64, kCount, Immediate::runtime_function(&kEntries));
      masm.branch(kAnySet, k64, kFirst, 1, end);
      masm.jump(Memory::at(table, (kEntries - 1) * sizeof(Address)));
      masm.align(sizeof(Address));
      masm.bind(table);
      for (uint32_t i = 0; i < kEntries; ++i) masm.emit_address64(end);
      masm.bind(end);
      EXPECT_EQ(masm.code().bytes_without_embedded_values().size(), masm.offset());
    });
    EXPECT_EQ(result, address_of(&kEntries));
  }
}

TEST(Relocations, EachFormatGivesBackWhatWasWritten) {
  uint32_t code[4]{};
  const Address place = address_of(code);
  const auto expect_kept = [&](RelocationFormat format, uint64_t value) {
    write_relocation(place, format, value);
    EXPECT_EQ(read_relocation(place, format), value) << +raw(format);
  };
  for (const RelocationFormat branch : {kBranch14, kBranch19, kBranch26}) {
    expect_kept(branch, place - reach_of(branch));
    expect_kept(branch, place + reach_of(branch) - kInstructionBytes);
    EXPECT_DEATH(write_relocation(place, branch, place + reach_of(branch)), "does not fit");
  }
  expect_kept(kPageAndOffset, place + kGiB + 0x3001);
  expect_kept(kPageAndOffset, place - 3 * kGiB - 0x1fff);
  expect_kept(kMoveWide32, 0xfedc'ba98);
  expect_kept(kMoveWide64, 0xfedc'ba98'7654'3210);
}

TEST(CodePatching, AWriteCountsOnlyOnceItIsFlushed) {
  uint32_t code[600]{};
  const Address start = address_of(code);
  patch_call(start + 2000, start);
  EXPECT_FALSE(is_flushed(start, sizeof code));
  publish_code(start, sizeof code);
  EXPECT_TRUE(is_flushed(start, sizeof code));
  retarget_call(start + 2004, start + 8);
  EXPECT_EQ(read_relocation(start + 2000, kBranch26), start + 8);
  EXPECT_FALSE(is_flushed(start, sizeof code));
}

TEST(StackDeathTest, AMisalignedCallOfCIsCaught) {
  const auto call_after_push = [](Masm& masm) {
    masm.push(0);
    masm.call_c(Immediate::runtime_function(getpid));
  };
  EXPECT_EXIT(run_generated({}, call_after_push), testing::KilledBySignal(SIGILL), "");
}

}  // namespace
}  // namespace bromo::arm64
