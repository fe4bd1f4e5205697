#include "target/frame_stage.h"

#include <gtest/gtest.h>

#include "target/masm.h"

namespace bromo {
namespace {

using enum Size;

TEST(FrameStage, FollowsEachInstructionOfAMethod) {
  Masm masm;
  masm.pad(16);
  masm.enter_frame();
  const uint32_t built = masm.offset();
  masm.call(Memory::linked(kMethodRegister));
  const uint32_t after_java = masm.offset();
  masm.call(kScratch);
  const uint32_t after_other = masm.offset();
  masm.leave_frame();
  const uint32_t gone = masm.offset();
  masm.branch(Predicate::kAbove, k64, kStackPointer, Memory{kThreadRegister}, Address{0});
  masm.ret();
  const uint32_t end = masm.offset();
  masm.pad(16);

  const std::span<const uint8_t> code = masm.code().bytes();
  for (uint32_t offset = 16; offset <= end; offset += arm64::kInstructionBytes) {
    const Address pc = address_of(&code[offset]);
    EXPECT_EQ(stage_after_entry(code, pc),
              offset < built ? FrameStage::kAbsent : FrameStage::kBuilt);
    EXPECT_EQ(is_returning(pc), offset >= gone && offset < end) << offset;
    EXPECT_EQ(follows_java_call(pc), offset == after_java) << offset;
    EXPECT_EQ(follows_call(pc), offset == after_java || offset == after_other) << offset;
  }
}

}  // namespace
}  // namespace bromo
