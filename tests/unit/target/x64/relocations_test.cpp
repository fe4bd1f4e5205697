// Labels and relocations, checked by running the code after it has been copied.
#include <gtest/gtest.h>
#include <sys/mman.h>

#include "target/code_patching.h"
#include "target/x64/assembler.h"
#include "target/x64/relocation_formats.h"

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
    EXPECT_EQ(read_relocation(address_of(&masm_.bytes()[relocation.offset]), relocation.format),
              relocation.target);
  }
  EXPECT_EQ(run(3), -3);
}

TEST_F(RelocationsTest, EachFormatGivesBackWhatWasWritten) {
  using enum RelocationFormat;
  for (const RelocationFormat format :
       {kWord32, kWord64, kWindowOffset32, kRelative8, kRelative32}) {
    for (const Address value : {place(400), place(600)}) {
      write_relocation(place(501), format, value);
      EXPECT_EQ(read_relocation(place(501), format), value) << +raw(format);
    }
  }
  EXPECT_DEATH(write_relocation(place(0), kRelative32, place(0) + 3 * kGiB), "does not fit in 32");
}

TEST_F(RelocationsTest, CodeWithoutItsEmbeddedValuesTakesOthers) {
  Assembler original;
  original.mov(k32, rax, Immediate::class_id(0x1122'3344));
  original.ret();
  const std::vector<uint8_t> bytes = original.bytes_without_embedded_values();
  EXPECT_EQ(bytes, (std::vector<uint8_t>{0xb8, 0, 0, 0, 0, 0xc3}));

  Relocation relocation = original.relocations().front();
  relocation.target = 77;
  masm_.emit_bytes(bytes);
  masm_.restore_relocation(relocation);
  EXPECT_EQ(run(0), 77);
}

TEST_F(RelocationsTest, APatchedCallGoesToItsTarget) {
  Assembler seven;
  seven.mov(k32, rax, 7);
  seven.ret();
  seven.copy_to(place(1024));
  masm_.mov(k32, rax, 1);
  ASSERT_EQ(masm_.offset(), kPatchedCallBytes);
  masm_.ret();
  ASSERT_EQ(run(0), 1);

  patch_call(place(0), place(1024));
  publish_code(place(0), kPatchedCallBytes);
  EXPECT_EQ(reinterpret_cast<int64_t (*)()>(at_address<void>(place(0)))(), 7);
}

TEST_F(RelocationsTest, MisusedLabelsStopTheVm) {
  Label far;
  masm_.jmp(far, Distance::kShort);
  masm_.nop(128);
  EXPECT_DEATH(masm_.bind(far), "128 does not fit in 8 bits");
  EXPECT_DEATH(run(0), "never bound");
}

}  // namespace
}  // namespace bromo::x64
