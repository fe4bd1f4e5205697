// What portability must not cost on x86-64.
#include <gtest/gtest.h>

#include "target/disassembler.h"
#include "target/masm.h"

namespace bromo::x64 {
namespace {

using enum Size;

// The mnemonics of the instructions that `emit` produces.
std::string mnemonics_of(FunctionRef<void(Masm&)> emit) {
  Masm masm;
  emit(masm);
  std::string all;
  for (auto rest = masm.code().bytes(); !rest.empty();) {
    const auto [text, length] = disassemble_one(rest, 0);
    all += (all.empty() ? "" : " ") + text.substr(0, text.find(' '));
    rest = rest.subspan(length);
  }
  return all;
}

#define EXPECT_MNEMONICS(call, expected) \
  EXPECT_EQ(mnemonics_of([&](Masm& masm) { masm.call; }), expected)

TEST(MasmCost, OnlyAFullFenceIsAnInstruction) {
  for (const Fence fence : {Fence::kAcquire, Fence::kRelease, Fence::kStoreStore}) {
    EXPECT_MNEMONICS(fence(fence), "");
  }
  EXPECT_MNEMONICS(fence(Fence::kFull), "lock");
  EXPECT_MNEMONICS(load(k32, rax, Memory{rdi}, MemoryOrder::kAcquire), "mov");
  EXPECT_MNEMONICS(store(k32, Memory{rdi}, rax, MemoryOrder::kRelease), "mov");
}

TEST(MasmCost, TheReturnAddressNeedsNoSaving) {
  EXPECT_MNEMONICS(save_return_address(), "");
  EXPECT_MNEMONICS(restore_return_address(), "");
}

TEST(MasmCost, AThirdAddressTakesAMoveOnlyWhereItMust) {
  EXPECT_MNEMONICS(move(k64, rax, rax), "");
  EXPECT_MNEMONICS(subtract(k32, rax, rax, Memory{rdi}), "sub");
  EXPECT_MNEMONICS(add(k32, rax, rdi, 8), "lea");
  EXPECT_MNEMONICS(bit_and(k32, rax, rdi, rax), "and");
  EXPECT_MNEMONICS(subtract(k32, rax, rdi, rsi), "mov sub");
}

TEST(MasmCost, AComparisonReadsMemoryItself) {
  Label target;
  EXPECT_MNEMONICS(branch(Predicate::kAnySet, k8, Memory{rdi}, 4, target), "test jnz");
  EXPECT_MNEMONICS(branch(Predicate::kBelow, k32, rax, Memory{rdi}, target), "cmp jb");
  EXPECT_MNEMONICS(branch_if_zero(k32, rax, target), "test jz");
}

TEST(MasmCost, AStoreThroughTheScratchRegisterNamesItsLastInstruction) {
  Masm masm;
  const uint32_t access = masm.store(k64, Memory{rdi}, int64_t{1} << 40);
  EXPECT_EQ(disassemble_one(masm.code().bytes().subspan(access), 0).text, "mov [rdi], r11");
}

}  // namespace
}  // namespace bromo::x64
