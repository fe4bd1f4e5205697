// Recognises the sequences with which JavaMasm enters and leaves a frame, and calls.
#include "target/frame_stage.h"

#include "target/abi.h"
#include "target/arm64/relocation_formats.h"

namespace bromo {

using namespace arm64;

namespace {

constexpr uint32_t kSetFramePointer = 0xAA1C'03FD;  // mov x29, x28
constexpr uint32_t kPopFrameLink = 0xA8C1'7B9D;     // ldp x29, x30, [x28], #16
constexpr uint32_t kReturn = 0xD65F'03C0;
constexpr uint32_t kCallLoaded = 0xD63F'0220;         // blr x17
constexpr uint32_t kLoadEntry = 0xF940'0271;          // ldr x17, [x19]
constexpr uint32_t kLoadEntryInWindow = 0xF87A'6A71;  // ldr x17, [x19, x26]

constexpr int kPollInstructions = 4;

uint32_t instruction_near(Address pc, int distance) {
  return instruction_at(pc + static_cast<Address>(distance * int64_t{kInstructionBytes}));
}

}  // namespace

// The link register keeps the return address until the frame pointer is set.
FrameStage stage_after_entry(std::span<const uint8_t> code, Address pc) {
  for (Address done = address_of(code.data()); done < pc; done += kInstructionBytes) {
    if (instruction_at(done) == kSetFramePointer) return FrameStage::kBuilt;
  }
  return FrameStage::kAbsent;
}

bool is_returning(Address pc) {
  for (int done = 0; done < kPollInstructions; ++done) {
    if (instruction_near(pc, -done - 1) == kPopFrameLink)
      return instruction_at(pc) == kReturn ||
             instruction_near(pc, kPollInstructions - done) == kReturn;
  }
  return instruction_at(pc) == kReturn;
}

bool follows_call(Address pc) {
  if (pc % kInstructionBytes != 0) return false;
  const uint32_t last = instruction_near(pc, -1);
  return (last & 0xFC00'0000) == 0x9400'0000 || (last & 0xFFFF'FC1F) == 0xD63F'0000;  // bl, blr
}

bool follows_java_call(Address pc) {
  return instruction_near(pc, -1) == kCallLoaded &&
         instruction_near(pc, -2) == (has_window_register() ? kLoadEntryInWindow : kLoadEntry);
}

}  // namespace bromo
