// Labels and relocations, checked by running the code after it has been copied.
#include <gtest/gtest.h>
#include <sys/mman.h>

#include "target/x64/assembler.h"

namespace bromo::x64 {
namespace {

using enum Size;

class RelocationsTest : public testing::Test {
 protected:
  static constexpr size_t kBytes = 64 * kKiB;

  void TearDown() override { munmap(memory_, kBytes); }

  Address place(size_t offset) const { return address_of(memory_) + offset; }

  int64_t run(int64_t argument, Address constant_table = 0) {
    masm_.copy_to(place(0), constant_table);
    return reinterpret_cast<int64_t (*)(int64_t)>(memory_)(argument);
  }

  Assembler masm_;

 private:
  void* memory_ = mmap(nullptr, kBytes, PROT_READ | PROT_WRITE | PROT_EXEC,
                       MAP_PRIVATE | MAP_ANONYMOUS | MAP_32BIT, -1, 0);
};

TEST_F(RelocationsTest, JumpsReachTheirLabelsInBothDirections) {
  Label loop, done, skipped;
  masm_.xor_(k32, rax, rax);
  masm_.bind(loop);
  masm_.test(k64, rdi, rdi);
  masm_.jcc(Condition::kZero, done);
  masm_.jmp(skipped, Distance::kShort);
  masm_.ud2();
  masm_.bind(skipped);
  masm_.add(k64, rax, rdi);
  masm_.nop(5000);  // Grows the buffer between a use and its binding.
  masm_.dec(k64, rdi);
  masm_.jmp(loop);
  masm_.bind(done);
  masm_.ret();
  EXPECT_EQ(run(10), 55);
}

TEST_F(RelocationsTest, ABackwardJumpIsShortExactlyWhenItCanBe) {
  for (const uint32_t gap : {126, 127}) {
    Label top;
    masm_.bind(top);
    masm_.nop(gap);
    masm_.jmp(top);
    EXPECT_EQ(masm_.offset() - top.offset() - gap, gap == 126 ? 2U : 5U);
  }
}

TEST_F(RelocationsTest, JumpTablesHoldFinalAddresses) {
  Label table, cases[3];
  masm_.jmp(Memory::table(table, rdi, Scale::k8));
  for (int i = 0; i < 3; ++i) {
    masm_.bind(cases[i]);
    masm_.mov(k32, rax, 100 + i);
    masm_.ret();
  }
  masm_.align(8);
  masm_.bind(table);
  for (Label& entry : cases) masm_.emit_address64(entry);
  EXPECT_EQ(run(0), 100);
  EXPECT_EQ(run(2), 102);
}

TEST_F(RelocationsTest, RipRelativeOperandsAllowForAnImmediateAfterThem) {
  Label data;
  masm_.imul(k64, rax, Memory::at(data, 8), 1000);
  masm_.ret();
  masm_.bind(data);
  masm_.emit64(1);
  masm_.emit64(7);
  EXPECT_EQ(run(0), 7000);
}

TEST_F(RelocationsTest, CallsAndConstantSlotsFindTheirTargets) {
  Assembler doubler;
  doubler.lea(k64, rax, Memory{rdi, rdi, Scale::k1});
  doubler.ret();
  doubler.copy_to(place(1024));
  at_address<int64_t>(place(2048))[1] = 500;

  masm_.call(place(1024));
  masm_.add(k64, rax, Memory::constant_slot(8));
  masm_.ret();
  EXPECT_EQ(run(21, place(2048)), 542);
}

int64_t negated(int64_t value) { return -value; }

TEST_F(RelocationsTest, EmbeddedValuesAreRecordedAtFullWidth) {
  masm_.cmp(k32, rdi, Immediate::class_id(5));
  masm_.mov(k64, rax, Immediate::runtime_function(negated));
  masm_.jmp(rax);

  const auto relocations = masm_.relocations();
  ASSERT_EQ(relocations.size(), 2U);
  EXPECT_EQ(relocations[0].kind, RelocationKind::kClassId);
  EXPECT_EQ(relocations[1].kind, RelocationKind::kRuntimeFunction);
  for (const Relocation& relocation : relocations) {
    uint64_t field = 0;
    std::memcpy(&field, &masm_.bytes()[relocation.offset], relocation.width);
    EXPECT_EQ(field, relocation.target);
  }
  EXPECT_EQ(run(3), -3);
}

TEST_F(RelocationsTest, MisusedLabelsStopTheVm) {
  Label far;
  masm_.jmp(far, Distance::kShort);
  masm_.nop(128);
  EXPECT_DEATH(masm_.bind(far), "short jump of 128 bytes");
  EXPECT_DEATH(run(0), "never bound");
}

}  // namespace
}  // namespace bromo::x64
