// The encoder of NEON against Capstone: each instruction, with each size of lane that it has, must
// decode to the text that the architecture's manual gives it.
#include "target/arm64/vector_encoding.h"

#include <gtest/gtest.h>

#include <algorithm>

#include "target/disassembler.h"

namespace bromo::arm64 {
namespace {

using enum VectorOp;

struct Row {
  VectorOp op;
  std::string_view mnemonic;
  std::string_view layout;
};

constexpr Row kRows[] = {
#define BROMO_VECTOR_OP(enumerator, mnemonic, layout, ...) {enumerator, mnemonic, #layout},
#include "target/arm64/vector_ops.inc"
#undef BROMO_VECTOR_OP
};

bool is_among(VectorOp op, std::initializer_list<VectorOp> ops) {
  return std::ranges::count(ops, op) != 0;
}

// In the texts of operands, 0 to 2 are the registers and 3 is the immediate. 4 to 6 arrange the
// whole register, its half and its wider lanes, and 7 is one lane.
std::string_view operands_of(const Row& row, Size lane) {
  const VectorOp op = row.op;
  if (is_among(op, {kSmull, kUmull, kUmlal})) return "v{0}.{6}, v{1}.{5}, v{2}.{5}";
  if (is_among(op, {kSmull2, kUmull2})) return "v{0}.{6}, v{1}.{4}, v{2}.{4}";
  if (is_among(op, {kXtn, kSqxtn, kFcvtn})) return "v{0}.{5}, v{1}.{6}";
  if (is_among(op, {kAddv, kSmaxv, kUmaxv, kSminv, kUminv})) return "{7}{0}, v{1}.{4}";
  if (is_among(op, {kSshll, kUshll})) return "v{0}.{6}, v{1}.{5}, #{3}";
  if (is_among(op, {kTbl, kTbx})) return "v{0}.{4}, {{v{1}.{4}}}, v{2}.{4}";
  if (is_among(op, {kSmov, kUmov})) return "w{0}, v{1}.{7}[{3}]";
  if (row.layout.ends_with("Shift")) return "v{0}.{4}, v{1}.{4}, #{3}";
  if (is_among(op, {kAbs, kNeg, kClz, kRev16, kRev32, kRev64, kMvn, kCnt, kRbit, kFabs, kFneg,
                    kFsqrt, kFrintn, kFrintm, kFrintp, kFcvtzs, kScvtf})) {
    return "v{0}.{4}, v{1}.{4}";
  }
  switch (op) {
    case kUaddlp: return "v{0}.{6}, v{1}.{4}";
    case kFcvtl: return "v{0}.{6}, v{1}.{5}";
    case kExt: return "v{0}.{4}, v{1}.{4}, v{2}.{4}, #{3}";
    case kDupLane: return "v{0}.{4}, v{1}.{7}[{3}]";
    case kDupGeneral: return lane == Size::k64 ? "v{0}.{4}, x{1}" : "v{0}.{4}, w{1}";
    case kUmovLong: return "x{0}, v{1}.{7}[{3}]";
    default: return "v{0}.{4}, v{1}.{4}, v{2}.{4}";
  }
}

void check(const Row& row, Size lane, VectorOperands operands) {
  const std::string_view pattern = operands_of(row, lane);
  if (pattern.find("{2}") == std::string_view::npos) operands.right = 0;
  if (pattern.find("{3}") == std::string_view::npos) operands.immediate = 0;
  const uint32_t size = row.layout.starts_with("kByte") ? 0 : raw(lane);
  const auto arrangement = [](uint32_t bytes, uint32_t log2) {
    return format("{}{}", bytes >> log2, "bhsdq"[log2]);
  };
  const bool is_move = row.mnemonic == "umov" && lane >= Size::k32;
  const std::string expected =
      format("{} ", is_move ? "mov" : row.mnemonic) +
      fmt::format(fmt::runtime(pattern), operands.to, operands.left, operands.right,
                  operands.immediate, arrangement(16, size), arrangement(8, size),
                  arrangement(16, size + 1), "bhsd"[size]);
  const auto bytes = std::bit_cast<std::array<uint8_t, 4>>(encode(row.op, lane, operands));
  EXPECT_EQ(disassemble_one(bytes, 0).text, expected);
}

TEST(VectorEncoding, EachInstructionDecodesToItsText) {
  for (const Row& row : kRows) {
    for (const Size lane : {Size::k8, Size::k16, Size::k32, Size::k64}) {
      if (!has_lane_size(row.op, lane)) continue;
      const uint8_t immediate = row.layout == "kLaneIndex" ? 1 : 7;
      check(row, lane, {1, 30, 17, immediate});
      check(row, lane, {30, 1, 14, 1});
    }
  }
}

TEST(VectorEncoding, RefusesWhatNoInstructionHolds) {
  EXPECT_DEATH(encode(kMul, Size::k64, {0, 1, 2}), "has_lane_size");
  EXPECT_DEATH(encode(kShl, Size::k8, {0, 1, 0, 8}), "immediate");
  EXPECT_DEATH(encode(kUshr, Size::k32, {0, 1, 0, 0}), "immediate");
  EXPECT_DEATH(encode(kDupLane, Size::k64, {0, 1, 0, 2}), "immediate");
}

}  // namespace
}  // namespace bromo::arm64
