// Recognises the sequences with which JavaMasm enters and leaves a frame, and calls.
#include "target/frame_stage.h"

#include "target/abi.h"

namespace bromo {
namespace {

constexpr uint8_t kPushFramePointer = 0x55;
constexpr uint8_t kLeave = 0xC9;
constexpr uint8_t kReturn = 0xC3;
constexpr uint8_t kJumpIfBelow = 0x82;
constexpr uint8_t kJumpIfAbove = 0x87;
constexpr uint8_t kDirectCall = 0xE8;
constexpr uint8_t kIndirectCall = 0xFF;
constexpr uint8_t kCallField = 2 << 3;  // In the ModRM byte of an indirect call.
constexpr uint8_t kSibFollows = 4;

constexpr size_t kJumpBytes = 6;
constexpr size_t kPollBytes = 4;   // cmp rsp, [thread + poll_word]
constexpr size_t kEnterBytes = 4;  // push rbp; mov rbp, rsp

bool is_jump_to(const uint8_t* at, uint8_t condition, uint8_t next_opcode) {
  return at[0] == 0x0F && at[1] == condition && at[kJumpBytes] == next_opcode;
}

// Null if the code builds no frame. The push comes first, or right after the stack check, which a
// frameless fast path may precede.
const uint8_t* find_push(std::span<const uint8_t> code) {
  if (code[0] == kPushFramePointer) return code.data();
  for (size_t i = 0; i + kJumpBytes < code.size(); ++i) {
    if (is_jump_to(&code[i], kJumpIfBelow, kPushFramePointer)) return &code[i + kJumpBytes];
  }
  return nullptr;
}

}  // namespace

FrameStage stage_after_entry(std::span<const uint8_t> code, Address pc) {
  const uint8_t* push = find_push(code);
  const uint8_t* next = at_address<uint8_t>(pc);
  if (push == nullptr || next <= push) return FrameStage::kAbsent;
  return next < push + kEnterBytes ? FrameStage::kLinkPushed : FrameStage::kBuilt;
}

bool is_returning(Address pc) {
  const uint8_t* next = at_address<uint8_t>(pc);
  return next[0] == kReturn || is_jump_to(next, kJumpIfAbove, kReturn) ||
         (next[-1] == kLeave && is_jump_to(next + kPollBytes, kJumpIfAbove, kReturn));
}

bool follows_call(Address pc) {
  const uint8_t* next = at_address<uint8_t>(pc);
  const auto is_indirect = [&](int length) {
    return next[-length] == kIndirectCall && (next[1 - length] & 0x38) == kCallField;
  };
  return next[-5] == kDirectCall || is_indirect(2) || is_indirect(3) || is_indirect(6);
}

bool follows_java_call(Address pc) {
  const uint8_t* next = at_address<uint8_t>(pc);
  constexpr uint8_t kMethod = raw(kMethodRegister);
  if (!has_window_register())
    return next[-2] == kIndirectCall && next[-1] == (kCallField | kMethod);
  return next[-3] == kIndirectCall && next[-2] == (kCallField | kSibFollows) &&
         next[-1] == ((raw(kWindowRegister) & 7) << 3 | kMethod);
}

}  // namespace bromo
