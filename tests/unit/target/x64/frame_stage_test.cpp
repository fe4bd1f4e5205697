#include "target/frame_stage.h"

#include <gtest/gtest.h>

#include <vector>

namespace bromo {
namespace {

constexpr uint8_t kNop = 0x90;

TEST(FrameStage, FollowsAPrologueThatComesAfterAFastPath) {
  constexpr size_t kPush = 300;
  std::vector<uint8_t> code(kPush - 6, kNop);
  code.insert(code.end(), {0x0F, 0x82, 0, 0, 0, 0});  // jb
  code.insert(code.end(), {0x55, 0x48, 0x89, 0xE5});  // push rbp; mov rbp, rsp
  code.resize(kPush + 20, kNop);
  const auto stage_at = [&](size_t offset) {
    return stage_after_entry(code, address_of(&code[offset]));
  };
  EXPECT_EQ(stage_at(0), FrameStage::kAbsent);
  EXPECT_EQ(stage_at(kPush), FrameStage::kAbsent);
  EXPECT_EQ(stage_at(kPush + 1), FrameStage::kLinkPushed);
  EXPECT_EQ(stage_at(kPush + 4), FrameStage::kBuilt);

  code.resize(kPush - 6);
  EXPECT_EQ(stage_at(200), FrameStage::kAbsent);
}

}  // namespace
}  // namespace bromo
