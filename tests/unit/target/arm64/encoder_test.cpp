// The encoder against Capstone: each instruction must decode to the text that its call spells.
#include <gtest/gtest.h>

#include <bit>
#include <cmath>
#include <set>

#include "target/arm64/assembler.h"
#include "target/disassembler.h"

// Capstone 4 does not know LSE, so these come from LLVM's assembler.
asm(R"(
  .pushsection .rodata
  .arch_extension lse
  .balign 4
lse_instructions:
  cas w1, w2, [x3]
  casa x29, x18, [x7]
  casl w1, w2, [x3]
  casal x1, x2, [x30]
  swpal w4, w5, [x6]
  swpl x24, x15, [x6]
  ldadda x4, x25, [x16]
  ldclr w4, w5, [x6]
  ldeoral w4, w5, [x6]
  ldsetal x4, x5, [x6]
  .popsection
)");
extern "C" const uint32_t lse_instructions[10];

namespace bromo::arm64 {
namespace {

using enum Size;
using enum Precision;
using enum Condition;

constexpr FloatRegister v1{1}, v18{18}, v29{29}, v31{31};

// The instructions that `emit` produces, as if they began at address 0.
std::string text_of(FunctionRef<void(Assembler&)> emit) {
  Assembler assembler;
  emit(assembler);
  std::string text;
  for (uint32_t offset = 0; offset < assembler.offset(); offset += kInstructionBytes) {
    text += offset == 0 ? "" : "; ";
    text += disassemble_one(assembler.bytes().subspan(offset), offset).text;
  }
  return text;
}

#define TEXT_OF(...) text_of([&](Assembler& a) { a.__VA_ARGS__; })
#define EXPECT_TEXT(call, expected) EXPECT_EQ(TEXT_OF(call), expected)

// Checks `emit` with each of an enumeration's values, which `names` lists by number.
template <typename Op>
void expect_each(std::initializer_list<const char*> names, const char* operands, auto emit) {
  uint8_t number = 0;
  for (const char* name : names) {
    const Op op{number++};
    if (name == nullptr) continue;
    EXPECT_EQ(text_of([&](Assembler& a) { emit(a, op); }), format("{} {}", name, operands));
  }
}

#define EXPECT_EACH(Op, call, operands, ...) \
  expect_each<Op>({__VA_ARGS__}, operands, [&](Assembler& a, Op op) { a.call; })

TEST(Encoder, EveryRegisterFitsEveryField) {
  for (uint8_t i = 0; i < kRegisterCount; ++i) {
    const uint8_t j = (i + 7) % 31, k = (i + 13) % 31, l = (i + 22) % 31;
    const Register a1{i}, a2{j}, a3{k}, a4{l};
    const FloatRegister f1{i}, f2{j}, f3{k}, f4{l};
    EXPECT_TEXT(multiply(MultiplyOp::kMsub, k64, a1, a2, a3, a4),
                format("msub x{}, x{}, x{}, x{}", i, j, k, l));
    EXPECT_TEXT(fused(FusedOp::kFmadd, kDouble, f1, f2, f3, f4),
                format("fmadd d{}, d{}, d{}, d{}", i, j, k, l));
    EXPECT_TEXT(stp(k32, a1, a2, Place::at(a3)), format("stp w{}, w{}, [x{}]", i, j, k));
    EXPECT_TEXT(ldr(k64, a1, Place::indexed(a2, a3)), format("ldr x{}, [x{}, x{}]", i, j, k));
    EXPECT_STREQ(name_of(a1), format("x{}", i).c_str());
  }
}

TEST(Encoder, Arithmetic) {
  EXPECT_EACH(AddOp, add_sub(op, k32, x1, x18, Shifted{x29, Shift::kAsr, 7}),
              "w1, w18, w29, asr #7", "add", "adds", "sub", "subs");
  EXPECT_EACH(AddOp, add_sub(op, k64, x1, sp, Extended{x29, Extend::kSxtw, 3}),
              "x1, sp, w29, sxtw #3", "add", "adds", "sub", "subs");
  EXPECT_EACH(AddOp, add_sub(op, k64, x1, x18, 0xabc000), "x1, x18, #0xabc, lsl #12", "add", "adds",
              "sub", "subs");
  EXPECT_EACH(LogicOp, logic(op, k64, x1, x18, Shifted{x29, Shift::kRor, 9}),
              "x1, x18, x29, ror #9", "and", "orr", "eor", "ands", "bic", "orn", "eon", "bics");
  EXPECT_EACH(LogicOp, logic(op, k32, x1, x18, 0xff0), "w1, w18, #0xff0", "and", "orr", "eor",
              "ands");
  EXPECT_EACH(MultiplyOp, multiply(op, k32, x1, x2, x3, x4), "w1, w2, w3, w4", "madd", "msub");
  EXPECT_EACH(MultiplyOp, multiply(op, k64, x1, x2, x3, x4), "x1, w2, w3, x4", {}, {}, "smaddl",
              "smsubl", {}, {}, {}, {}, {}, {}, "umaddl", "umsubl");
  EXPECT_TEXT(multiply(MultiplyOp::kSmulh, k64, x1, x2, x3), "smulh x1, x2, x3");
  EXPECT_TEXT(multiply(MultiplyOp::kUmulh, k64, x1, x2, x3), "umulh x1, x2, x3");
  EXPECT_EACH(DivideOp, divide(op, k32, x1, x2, x3), "w1, w2, w3", {}, {}, "udiv", "sdiv");
  EXPECT_EACH(UnaryOp, unary(op, k64, x1, x2), "x1, x2", "rbit", "rev16", "rev32", "rev", "clz",
              "cls");
  EXPECT_TEXT(unary(UnaryOp::kRev32, k32, x1, x2), "rev w1, w2");
  EXPECT_TEXT(cmp(k32, x3, 4095), "cmp w3, #0xfff");
  EXPECT_TEXT(tst(k64, x3, x4), "tst x3, x4");
  EXPECT_TEXT(mov(k64, sp, x28), "mov sp, x28");
  EXPECT_TEXT(mov(k32, x1, zr), "mov w1, wzr");
  EXPECT_TEXT(move_wide(MoveWideOp::kMovk, k64, x1, 0xbeef, 48), "movk x1, #0xbeef, lsl #48");
}

TEST(Encoder, ShiftsAndBitFields) {
  EXPECT_EACH(Shift, shift(op, k32, x1, x2, 5U), "w1, w2, #5", "lsl", "lsr", "asr", "ror");
  EXPECT_EACH(Shift, shift(op, k64, x1, x2, 63U), "x1, x2, #0x3f", "lsl", "lsr", "asr", "ror");
  EXPECT_EACH(Shift, shift(op, k64, x1, x2, x3), "x1, x2, x3", "lsl", "lsr", "asr", "ror");
  EXPECT_EACH(BitfieldOp, bitfield(op, k64, x1, x2, 3, 7), "x1, x2, #3, #5", "sbfx", "bfxil",
              "ubfx");
  EXPECT_EACH(Size, sign_extend(k64, x1, op, x2), "x1, w2", "sxtb", "sxth", "sxtw");
  EXPECT_EACH(Size, zero_extend(x1, op, x2), "w1, w2", "uxtb", "uxth", "mov");
  EXPECT_TEXT(extr(k64, x1, x2, x3, 9), "extr x1, x2, x3, #9");
}

TEST(Encoder, Conditions) {
  uint8_t number = 0;
  for (const char* name :
       {"eq", "ne", "hs", "lo", "mi", "pl", "vs", "vc", "hi", "ls", "ge", "lt", "gt", "le"}) {
    EXPECT_TEXT(cset(x1, Condition{number}), format("cset w1, {}", name));
    ++number;
  }
  EXPECT_EACH(SelectOp, select(op, k64, x1, x2, x3, kAbove), "x1, x2, x3, hi", "csel", "csinc",
              "csinv", "csneg");
  EXPECT_TEXT(ccmp(k64, x1, x2, 4, kLess), "ccmp x1, x2, #4, lt");
  EXPECT_TEXT(ccmp(k32, x1, 7, 2, kEqual), "ccmp w1, #7, #2, eq");
  EXPECT_TEXT(ccmp(k32, x1, -7, 2, kEqual), "ccmn w1, #7, #2, eq");
}

TEST(Encoder, LoadsAndStores) {
  EXPECT_EACH(Size, ldr(op, x1, Place::at(x2, 0xffc)), "w1, [x2, #0xffc]", "ldrb", "ldrh", "ldr");
  EXPECT_EACH(Size, str(op, zr, Place::at(sp, -3)), "wzr, [sp, #-3]", "sturb", "sturh", "stur");
  EXPECT_EACH(Size, ldrs(k64, x1, op, Place::post_index(x2, 8)), "x1, [x2], #8", "ldrsb", "ldrsh",
              "ldrsw");
  EXPECT_TEXT(ldrs(k32, x1, k16, Place::pre_index(x2, -256)), "ldrsh w1, [x2, #-0x100]!");
  EXPECT_TEXT(ldr(k64, x1, Place::at(x2, 32760)), "ldr x1, [x2, #0x7ff8]");
  EXPECT_TEXT(ldr(k64, x1, Place::at(x2, 4)), "ldur x1, [x2, #4]");
  EXPECT_TEXT(str(k64, x1, Place::indexed(x2, x3, true)), "str x1, [x2, x3, lsl #3]");
  EXPECT_TEXT(ldr(k16, x1, Place::indexed(x2, x3, true, Extend::kSxtw)),
              "ldrh w1, [x2, w3, sxtw #1]");
  uint8_t number = 0;
  for (const char letter : {'b', 'h', 's', 'd', 'q'}) {
    const FloatSize size{number++};
    EXPECT_TEXT(ldr(size, v31, Place::at(x2, 32)), format("ldr {}31, [x2, #0x20]", letter));
    EXPECT_TEXT(str(size, v1, Place::at(x2, -1)), format("stur {}1, [x2, #-1]", letter));
    if (size < FloatSize::k32) continue;
    EXPECT_TEXT(ldp(size, v1, v18, Place::post_index(x2, 32)),
                format("ldp {0}1, {0}18, [x2], #0x20", letter));
    EXPECT_TEXT(stp(size, v1, v18, Place::at(x2, -16)),
                format("stp {0}1, {0}18, [x2, #-0x10]", letter));
  }
  EXPECT_TEXT(stp(k64, x29, x30, Place::pre_index(sp, -512)), "stp x29, x30, [sp, #-0x200]!");
  EXPECT_TEXT(ldp(k32, x1, x2, Place::at(x3, 252)), "ldp w1, w2, [x3, #0xfc]");
  EXPECT_TEXT(prfm(Prefetch::kStoreLevel2, Place::at(x1, 64)), "prfm pstl2keep, [x1, #0x40]");
}

TEST(Encoder, OrderedAccesses) {
  EXPECT_EACH(Size, ldar(op, x1, x2), "w1, [x2]", "ldarb", "ldarh", "ldar");
  EXPECT_EACH(Size, stlr(op, x1, x2), "w1, [x2]", "stlrb", "stlrh", "stlr");
  EXPECT_TEXT(ldxr(k64, x1, x2, false), "ldxr x1, [x2]");
  EXPECT_TEXT(ldxr(k32, x1, x2, true), "ldaxr w1, [x2]");
  EXPECT_TEXT(stxr(k32, x3, x1, x2, false), "stxr w3, w1, [x2]");
  EXPECT_TEXT(stxr(k64, x3, x1, x2, true), "stlxr w3, x1, [x2]");
  EXPECT_TEXT(dmb(Barrier::kLoads), "dmb ishld");
  EXPECT_TEXT(dmb(Barrier::kStores), "dmb ishst");
  EXPECT_TEXT(dmb(Barrier::kAll), "dmb ish");
  EXPECT_TEXT(isb(), "isb");
}

TEST(Encoder, LseInstructionsAreThoseOfLlvm) {
  constexpr Ordering kAcquire{true, false}, kRelease{false, true}, kBoth{true, true};
  Encoder a;
  a.cas(k32, x1, x2, x3, {});
  a.cas(k64, x29, x18, x7, kAcquire);
  a.cas(k32, x1, x2, x3, kRelease);
  a.cas(k64, x1, x2, x30, kBoth);
  a.atomic(AtomicOp::kSwp, k32, x4, x5, x6, kBoth);
  a.atomic(AtomicOp::kSwp, k64, x24, x15, x6, kRelease);
  a.atomic(AtomicOp::kLdadd, k64, x4, x25, x16, kAcquire);
  a.atomic(AtomicOp::kLdclr, k32, x4, x5, x6, {});
  a.atomic(AtomicOp::kLdeor, k32, x4, x5, x6, kBoth);
  a.atomic(AtomicOp::kLdset, k64, x4, x5, x6, kBoth);
  ASSERT_EQ(a.offset(), sizeof lse_instructions);
  for (size_t i = 0; i < std::size(lse_instructions); ++i) {
    EXPECT_EQ(instruction_at(address_of(&a.bytes()[i * kInstructionBytes])), lse_instructions[i]);
  }
}

TEST(Encoder, ControlFlow) {
  const auto around = [](auto emit) {
    return text_of([&](Assembler& a) {
      Label before;
      Label after;
      a.bind(before);
      emit(a, after);
      emit(a, before);
      a.bind(after);
    });
  };
  EXPECT_EQ(around([](Assembler& a, Label& to) { a.b(to); }), "b #8; b #0");
  EXPECT_EQ(around([](Assembler& a, Label& to) { a.bl(to); }), "bl #8; bl #0");
  EXPECT_EQ(around([](Assembler& a, Label& to) { a.b(kBelow, to); }), "b.lo #8; b.lo #0");
  EXPECT_EQ(around([](Assembler& a, Label& to) { a.cbz(false, k64, x9, to); }),
            "cbnz x9, #8; cbnz x9, #0");
  EXPECT_EQ(around([](Assembler& a, Label& to) { a.tbz(true, x9, 33, to); }),
            "tbz x9, #0x21, #8; tbz x9, #0x21, #0");
  EXPECT_TEXT(br(x17), "br x17");
  EXPECT_TEXT(blr(x17), "blr x17");
  EXPECT_TEXT(ret(), "ret");
  EXPECT_TEXT(brk(7), "brk #0x7");
  EXPECT_TEXT(hint(Hint::kNop), "nop");
}

TEST(Encoder, FloatingPoint) {
  EXPECT_EACH(FloatUnaryOp, float_unary(op, kDouble, v1, v29), "d1, d29", "fmov", "fabs", "fneg",
              "fsqrt", {}, {}, {}, {}, "frintn", "frintp", "frintm", "frintz", "frinta");
  EXPECT_TEXT(float_unary(FloatUnaryOp::kFcvtToSingle, kDouble, v1, v29), "fcvt s1, d29");
  EXPECT_TEXT(float_unary(FloatUnaryOp::kFcvtToDouble, kSingle, v1, v29), "fcvt d1, s29");
  EXPECT_TEXT(float_unary(FloatUnaryOp::kFcvtToHalf, kSingle, v1, v29), "fcvt h1, s29");
  EXPECT_TEXT(fcvt_from_half(v1, v29), "fcvt s1, h29");
  EXPECT_EACH(FloatOp, float_op(op, kSingle, v1, v18, v31), "s1, s18, s31", "fmul", "fdiv", "fadd",
              "fsub", "fmax", "fmin");
  EXPECT_EACH(FusedOp, fused(op, kSingle, v1, v18, v29, v31), "s1, s18, s29, s31", "fmadd", "fmsub",
              "fnmadd", "fnmsub");
  EXPECT_TEXT(fcmp(kDouble, v1, v18), "fcmp d1, d18");
  EXPECT_TEXT(fcmp_zero(kSingle, v18), "fcmp s18, #0.0");
  EXPECT_TEXT(fcsel(kDouble, v1, v18, v29, kGreater), "fcsel d1, d18, d29, gt");
  EXPECT_TEXT(fmov(k64, v1, x2), "fmov d1, x2");
  EXPECT_TEXT(fmov(k32, x2, v18), "fmov w2, s18");
  EXPECT_TEXT(scvtf(kSingle, v1, k64, x2), "scvtf s1, x2");
  EXPECT_TEXT(scvtf(kDouble, v1, k32, x2), "scvtf d1, w2");
  using enum ToIntegerOp;
  for (const auto& [op, letters] : {std::pair{kFcvtns, "ns"},
                                    {kFcvtas, "as"},
                                    {kFcvtps, "ps"},
                                    {kFcvtms, "ms"},
                                    {kFcvtzs, "zs"}}) {
    EXPECT_TEXT(to_integer(op, k32, x1, kDouble, v18), format("fcvt{} w1, d18", letters));
  }
  EXPECT_TEXT(mov(v1, v18), "mov v1.16b, v18.16b");
  EXPECT_TEXT(movi_zero(v18), "movi v18.2d, #0000000000000000");
}

TEST(Encoder, ExactlyTheRepeatedRunsOfOnesAreLogicalImmediates) {
  std::set<uint64_t> patterns;
  for (int period = 2; period <= 64; period *= 2) {
    for (int ones = 1; ones < period; ++ones) {
      uint64_t value = 0;
      for (int start = 0; start < 64; start += period) value |= ((1ULL << ones) - 1) << start;
      for (int turn = 0; turn < period; ++turn) patterns.insert(std::rotr(value, turn));
    }
  }
  ASSERT_EQ(patterns.size(), 5334U);
  const auto immediate = [](const std::string& text) {
    return std::stoull(text.substr(text.find('#') + 1), nullptr, 0);
  };
  for (const uint64_t value : patterns) {
    ASSERT_EQ(immediate(TEXT_OF(logic(LogicOp::kEor, k64, x1, x2, value))), value);
    if (const auto low = static_cast<uint32_t>(value); low == value >> 32) {
      ASSERT_EQ(static_cast<uint32_t>(immediate(TEXT_OF(logic(LogicOp::kEor, k32, x1, x2, low)))),
                low);
    }
    for (int bit = 0; bit < 64; ++bit) {
      const uint64_t near = value ^ 1ULL << bit;
      ASSERT_EQ(encode_logic_immediate(k64, near).has_value(), patterns.contains(near)) << near;
    }
  }
}

TEST(Encoder, FloatImmediatesHaveFourBitsOfFractionAndThreeOfExponent) {
  for (int exponent = -6; exponent <= 7; ++exponent) {
    for (int sixteenths = -31; sixteenths <= 31; ++sixteenths) {
      if (std::abs(sixteenths) < 16) continue;
      const double value = std::ldexp(sixteenths / 16.0, exponent);
      const auto bits = std::bit_cast<uint64_t>(value);
      const std::optional<uint8_t> encoded = encode_float_immediate(kDouble, bits);
      ASSERT_EQ(encoded.has_value(), exponent >= -3 && exponent <= 4) << value;
      EXPECT_EQ(encode_float_immediate(kSingle, std::bit_cast<uint32_t>(static_cast<float>(value))),
                encoded);
      EXPECT_EQ(encode_float_immediate(kDouble, bits + 1), std::nullopt);
      if (encoded) EXPECT_TEXT(fmov(kDouble, v1, *encoded), format("fmov d1, #{:.8f}", value));
    }
  }
}

TEST(EncoderDeathTest, AnOperandThatDoesNotFitStopsTheVm) {
  EXPECT_DEATH(TEXT_OF(add(k64, x1, x2, 4097)), "is_add_immediate");
  EXPECT_DEATH(TEXT_OF(logic(LogicOp::kAnd, k64, x1, x2, 5)), "no logical instruction holds 0x5");
  EXPECT_DEATH(TEXT_OF(add(k64, x1, sp, x2)), "zr");
}

// --- Sequences

TEST(Assembler, AConstantTakesAsFewInstructionsAsItCan) {
  const auto count = [](Size size, int64_t value) {
    Assembler a;
    a.move_immediate(size, x1, value);
    return a.offset() / kInstructionBytes;
  };
  for (const int64_t one : {0L, -1L, 0xabcd'0000L, -0x1235L, 0x00ff'00ff'00ff'00ffL, 0xffff'1234L})
    EXPECT_EQ(count(k64, one), 1U) << one;
  EXPECT_EQ(count(k32, 0x1234'5678), 2U);
  EXPECT_EQ(count(k64, 0x1234'0000'0000'5678), 2U);
  EXPECT_EQ(count(k64, -0x1234'5678'9abc), 3U);
}

TEST(Assembler, AnAddressTakesOnlyTheStepsThatTheAccessLacks) {
  const auto load = [](Memory memory) { return TEXT_OF(ldr(k32, x0, a.place_of(memory, 2))); };
  EXPECT_EQ(load(Memory{x1, x2, Scale::k4}), "ldr w0, [x1, x2, lsl #2]");
  EXPECT_EQ(load(Memory::scaled(x2, Scale::k1, 8)), "ldr w0, [x2, #8]");
  EXPECT_EQ(load(Memory::scaled(x2, Scale::k8, 4)), "lsl x16, x2, #3; ldr w0, [x16, #4]");
  EXPECT_EQ(load(Memory{x1, x2, Scale::k4, 8}), "add x16, x1, x2, lsl #2; ldr w0, [x16, #8]");
  EXPECT_EQ(load(Memory{x1, -264}), "sub x16, x1, #1, lsl #12; ldr w0, [x16, #0xef8]");
}

}  // namespace
}  // namespace bromo::arm64
