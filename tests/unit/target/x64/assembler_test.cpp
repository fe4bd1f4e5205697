// The encoder against Zydis: each instruction must decode to the text that its call spells.
#include "target/x64/assembler.h"

#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>

#include <algorithm>

#include "target/disassembler.h"

namespace bromo::x64 {
namespace {

using enum Size;
using enum Precision;

// The text of the one instruction that `emit` produces, without operand size words.
std::string text_of(FunctionRef<void(Assembler&)> emit) {
  Assembler masm;
  emit(masm);
  auto [text, length] = disassemble_one(masm.bytes(), 0);
  if (length != masm.offset()) return format("{} and {} more bytes", text, masm.offset() - length);
  for (const std::string_view noise :
       {"xmmword ptr ", "ymmword ptr ", "qword ptr ", "dword ptr ", "word ptr ", "byte ptr "}) {
    if (const size_t at = text.find(noise); at != std::string::npos) text.erase(at, noise.size());
  }
  return text;
}

#define TEXT_OF(call) text_of([&](Assembler& masm) { masm.call; })
#define EXPECT_TEXT(call, expected) EXPECT_EQ(TEXT_OF(call), expected)

std::string name(Register reg, Size size) {
  static constexpr const char* kLow[][8] = {
      {"al", "cl", "dl", "bl", "spl", "bpl", "sil", "dil"},
      {"ax", "cx", "dx", "bx", "sp", "bp", "si", "di"},
      {"eax", "ecx", "edx", "ebx", "esp", "ebp", "esi", "edi"}};
  if (size == k64) return name_of(reg);
  return reg < r8 ? kLow[raw(size)][raw(reg)] : name_of(reg) + std::string{"bwd"[raw(size)]};
}

std::string name(const Memory& memory) {
  std::string text = memory.base == kNoRegister ? "" : name_of(memory.base);
  if (memory.index != kNoRegister) {
    text +=
        format("{}{}*{}", text.empty() ? "" : "+", name_of(memory.index), 1 << raw(memory.scale));
  }
  if (const int64_t offset = memory.displacement; offset != 0) {
    const std::string digits = format("{:X}", std::abs(offset));
    text += format("{}0x{:0>2}", offset < 0 ? '-' : '+', digits);
  }
  return "[" + text + "]";
}

std::string name(Operand operand, Size size) {
  return operand.is_register() ? name(operand.reg(), size) : name(operand.memory());
}

template <typename Enum>
Enum any(int count) {
  return static_cast<Enum>(*rc::gen::resize(100, rc::gen::inRange(0, count)));
}

Register any_register() { return any<Register>(kRegisterCount); }

int32_t any_int32() {
  return *rc::gen::oneOf(rc::gen::element(0, 1, -1, 127, 128, -128, -129, INT32_MAX, INT32_MIN),
                         rc::gen::arbitrary<int32_t>());
}

Memory any_memory() {
  Register index = any_register();
  if (index == rsp || any<int>(3) == 0) index = kNoRegister;
  const Register base = index != kNoRegister && any<int>(4) == 0 ? kNoRegister : any_register();
  return {base, index, any<Scale>(4), any_int32()};
}

Operand any_operand() { return any<int>(2) == 0 ? Operand{any_register()} : Operand{any_memory()}; }

RC_GTEST_PROP(Assembler, MovesAndArithmeticTakeEveryOperand, ()) {
  static constexpr const char* kNames[] = {"add", "or", "adc", "sbb", "and", "sub", "xor", "cmp"};
  for (int repeat = 0; repeat < 10; ++repeat) {
    const auto op = any<AluOp>(8);
    const auto size = any<Size>(4);
    const Register reg = any_register();
    const Operand other = any_operand();
    const Memory memory = any_memory();
    const std::string load = format(" {}, {}", name(reg, size), name(other, size));
    const std::string store = format(" {}, {}", name(memory), name(reg, size));
    RC_ASSERT(TEXT_OF(mov(size, reg, other)) == "mov" + load);
    RC_ASSERT(TEXT_OF(mov(size, memory, reg)) == "mov" + store);
    RC_ASSERT(TEXT_OF(alu(op, size, reg, other)) == kNames[raw(op)] + load);
    RC_ASSERT(TEXT_OF(alu(op, size, memory, reg)) == kNames[raw(op)] + store);
    RC_ASSERT(TEXT_OF(lock_cmpxchg(size, memory, reg)) == "lock cmpxchg" + store);
    RC_ASSERT(TEXT_OF(lock_xadd(size, memory, reg)) == "lock xadd" + store);
    RC_ASSERT(TEXT_OF(neg(size, other)) == "neg " + name(other, size));
    RC_ASSERT(TEXT_OF(setcc(Condition::kLess, other)) == "setl " + name(other, k8));
    RC_ASSERT(TEXT_OF(movzx(reg, k8, other)) ==
              format("movzx {}, {}", name(reg, k32), name(other, k8)));
  }
}

RC_GTEST_PROP(Assembler, ImmediatesKeepTheirValueInEverySize, ()) {
  const auto size = any<Size>(4);
  const Operand to = any_operand();
  const int32_t value = any_int32();
  const uint64_t mask = ~uint64_t{0} >> (64 - (8 << raw(size)));
  for (const std::string& text : {TEXT_OF(mov(size, to, value)), TEXT_OF(cmp(size, to, value)),
                                  TEXT_OF(test(size, to, value))}) {
    size_t parsed = 0;
    const std::string digits = text.substr(text.rfind(", ") + 2);
    RC_ASSERT((std::stoull(digits, &parsed, 16) & mask) == (static_cast<uint64_t>(value) & mask));
    RC_ASSERT(parsed == digits.size());
  }
}

RC_GTEST_PROP(Assembler, VexPrefixesTakeEveryOperand, ()) {
  const auto to = any<XmmRegister>(kFloatRegisterCount);
  const auto left = any<XmmRegister>(kFloatRegisterCount);
  const Memory memory = any_memory();
  RC_ASSERT(TEXT_OF(avx(VectorOp::kPaddd, VectorLength::k128, to, left, memory)) ==
            format("vpaddd {}, {}, {}", name_of(to), name_of(left), name(memory)));
  const Register result = any_register();
  const Register count = any_register();
  const Operand from = any_operand();
  RC_ASSERT(TEXT_OF(shiftx(ShiftOp::kSar, k64, result, from, count)) ==
            format("sarx {}, {}, {}", name_of(result), name(from, k64), name_of(count)));
}

TEST(Assembler, EveryVectorOpDecodesToItsName) {
  static constexpr const char* kNames[] = {
#define BROMO_VECTOR_OP(name, prefix, map, opcode, traits) #name,
#include "target/x64/vector_ops.inc"
#undef BROMO_VECTOR_OP
  };
  for (size_t i = 0; i < std::size(kNames); ++i) {
    const auto op = static_cast<VectorOp>(i);
    const VectorEncoding& encoding = VectorEncoding::of(op);
    std::string mnemonic = kNames[i];
    mnemonic = mnemonic.substr(0, mnemonic.find_first_of("SF", 1));  // Store, FromInteger.
    std::ranges::transform(mnemonic, mnemonic.begin(), tolower);
    const AnyOperand other =
        encoding.has(VectorEncoding::kOnlyMemory) ? AnyOperand{Memory{r9}} : AnyOperand{xmm9};
    const auto expect_mnemonic = [](const std::string& text, const std::string& expected) {
      EXPECT_EQ(text.substr(0, text.find(' ')), expected);
      EXPECT_FALSE(text.ends_with("more bytes")) << text;
    };
    if (!encoding.has(VectorEncoding::kOnlyAvx)) {
      expect_mnemonic(TEXT_OF(sse(op, xmm1, other, 1)), mnemonic);
      mnemonic.insert(0, "v");
    }
    if (encoding.has(VectorEncoding::kOnlySse | VectorEncoding::kOnly512)) continue;
    for (const VectorLength length : {VectorLength::k128, VectorLength::k256}) {
      if (encoding.has(length == VectorLength::k128 ? VectorEncoding::kOnly256
                                                    : VectorEncoding::kOnly128)) {
        continue;
      }
      expect_mnemonic(encoding.has(VectorEncoding::kUnary)
                          ? TEXT_OF(avx(op, length, xmm1, other, 1))
                          : TEXT_OF(avx(op, length, xmm1, xmm2, other, 1)),
                      mnemonic);
    }
  }
}

TEST(Assembler, Avx512Instructions) {
  constexpr VectorLength k512 = VectorLength::k512;
  const Memory elements{r9, rax, Scale::k4};
  EXPECT_TEXT(avx(VectorOp::kPaddq, k512, xmm9, xmm2, xmm15), "vpaddq zmm9, zmm2, zmm15");
  EXPECT_TEXT(avx(VectorOp::kMulps, k512, xmm1, xmm12, xmm3), "vmulps zmm1, zmm12, zmm3");
  EXPECT_TEXT(avx(VectorOp::kPcmpgtd, k512, xmm1, xmm4, xmm8), "vpcmpgtd k1, zmm4, zmm8");
  EXPECT_TEXT(avx(VectorOp::kVpmovm2q, k512, xmm10, xmm1), "vpmovm2q zmm10, k1");
  EXPECT_TEXT(avx(VectorOp::kVpmovdbStore, k512, xmm3, elements), "vpmovdb [r9+rax*4], zmm3");
  EXPECT_TEXT(avx(VectorShift::kPsrlq, k512, xmm1, xmm9, 3), "vpsrlq zmm1, zmm9, 0x03");
}

TEST(Assembler, IntegerInstructions) {
  const Memory field{r12, 8};
  EXPECT_TEXT(mov(k64, r9, 0x1122334455667788), "mov r9, 0x1122334455667788");
  EXPECT_TEXT(mov(k64, rcx, 0xffffffff), "mov ecx, 0xFFFFFFFF");
  EXPECT_TEXT(mov(k32, rax, Memory::absolute(0x1000)), "mov eax, [0x0000000000001000]");
  EXPECT_TEXT(movsx(k64, rax, k32, r8), "movsxd rax, r8d");
  EXPECT_TEXT(movsx(k32, rax, k8, rsi), "movsx eax, sil");
  EXPECT_TEXT(movzx(rax, k16, field), "movzx eax, [r12+0x08]");
  EXPECT_TEXT(lea(k32, rdx, field), "lea edx, [r12+0x08]");
  EXPECT_TEXT(cmov(Condition::kAbove, k64, rdx, r15), "cmovnbe rdx, r15");
  EXPECT_TEXT(push(r13), "push r13");
  EXPECT_TEXT(push(field), "push [r12+0x08]");
  EXPECT_TEXT(push(0x1234), "push 0x1234");
  EXPECT_TEXT(pop(field), "pop [r12+0x08]");
  EXPECT_TEXT(test(k8, rdi, rsi), "test dil, sil");
  EXPECT_TEXT(inc(k16, field), "inc [r12+0x08]");
  EXPECT_TEXT(dec(k64, rax), "dec rax");
  EXPECT_TEXT(not_(k32, r10), "not r10d");
  EXPECT_TEXT(imul(k64, rax, field), "imul rax, [r12+0x08]");
  EXPECT_TEXT(imul(k32, rax, rcx, 31), "imul eax, ecx, 0x1F");
  EXPECT_TEXT(imul(k64, rax, rcx, 0x1234), "imul rax, rcx, 0x1234");
  EXPECT_TEXT(imul_wide(k64, rcx), "imul rcx");
  EXPECT_TEXT(mul_wide(k64, rcx), "mul rcx");
  EXPECT_TEXT(idiv(k32, rcx), "idiv ecx");
  EXPECT_TEXT(div(k64, rcx), "div rcx");
  EXPECT_TEXT(sign_extend_rax(k32), "cdq");
  EXPECT_TEXT(sign_extend_rax(k64), "cqo");
  EXPECT_TEXT(xchg(k32, field, rcx), "xchg [r12+0x08], ecx");
  EXPECT_TEXT(rep_movs(k64), "rep movsq");
}

TEST(Assembler, BitInstructions) {
  EXPECT_TEXT(shl(k32, rax, 1), "shl eax, 0x01");
  EXPECT_TEXT(sar(k64, r8, 63), "sar r8, 0x3F");
  EXPECT_TEXT(rol(k16, rax, 8), "rol ax, 0x08");
  EXPECT_TEXT(shift_by_cl(ShiftOp::kShr, k64, rdx), "shr rdx, cl");
  EXPECT_TEXT(bt(k64, rax, rcx), "bt rax, rcx");
  EXPECT_TEXT(bit(BitOp::kReset, k64, rax, rcx), "btr rax, rcx");
  EXPECT_TEXT(bit(BitOp::kComplement, k64, rax, 63), "btc rax, 0x3F");
  EXPECT_TEXT(bswap(k64, r9), "bswap r9");
  EXPECT_TEXT(bsf(k32, rax, rcx), "bsf eax, ecx");
  EXPECT_TEXT(bsr(k32, rax, rcx), "bsr eax, ecx");
  EXPECT_TEXT(popcnt(k64, rax, r8), "popcnt rax, r8");
  EXPECT_TEXT(lzcnt(k64, rax, r8), "lzcnt rax, r8");
  EXPECT_TEXT(tzcnt(k32, rax, r8), "tzcnt eax, r8d");
  EXPECT_TEXT(shiftx(ShiftOp::kShl, k32, rax, rbx, rcx), "shlx eax, ebx, ecx");
  EXPECT_TEXT(shiftx(ShiftOp::kShr, k32, rax, rbx, rcx), "shrx eax, ebx, ecx");
  EXPECT_TEXT(rorx(k32, rax, r9, 7), "rorx eax, r9d, 0x07");
}

TEST(Assembler, FloatInstructions) {
  const Memory slot{rsp};
  EXPECT_TEXT(mov_float(kSingle, xmm8, slot), "movss xmm8, [rsp]");
  EXPECT_TEXT(mov_float(kDouble, slot, xmm8), "movsd [rsp], xmm8");
  EXPECT_TEXT(mov_float(kDouble, xmm0, xmm8), "movaps xmm0, xmm8");
  EXPECT_TEXT(mov_bits(k64, xmm1, r8), "movq xmm1, r8");
  EXPECT_TEXT(mov_bits(k32, rax, xmm9), "movd eax, xmm9");
  EXPECT_TEXT(float_op(FloatOp::kDiv, kDouble, xmm0, xmm1), "divsd xmm0, xmm1");
  EXPECT_TEXT(float_op(FloatOp::kSub, kSingle, xmm0, xmm1, slot), "vsubss xmm0, xmm1, [rsp]");
  EXPECT_TEXT(ucomis(kSingle, xmm0, xmm1), "ucomiss xmm0, xmm1");
  EXPECT_TEXT(ucomis(kDouble, xmm0, xmm1), "ucomisd xmm0, xmm1");
  EXPECT_TEXT(cvt_int_to_float(kSingle, xmm0, k64, rax), "cvtsi2ss xmm0, rax");
  EXPECT_TEXT(cvt_float_to_int(k32, rax, kDouble, xmm0), "cvttsd2si eax, xmm0");
  EXPECT_TEXT(cvt_float_to_float(kDouble, xmm0, xmm1), "cvtss2sd xmm0, xmm1");
  EXPECT_TEXT(round(kDouble, xmm0, xmm1, Rounding::kUp), "roundsd xmm0, xmm1, 0x02");
  EXPECT_TEXT(fma(kDouble, xmm0, xmm1, xmm2), "vfmadd231sd xmm0, xmm1, xmm2");
  EXPECT_TEXT(sse(VectorOp::kPmovmskb, r8, xmm1), "pmovmskb r8d, xmm1");
  EXPECT_TEXT(sse(VectorShift::kPsrldq, xmm9, 8), "psrldq xmm9, 0x08");
  EXPECT_TEXT(avx(VectorShift::kPsrad, VectorLength::k256, xmm1, xmm9, 3),
              "vpsrad ymm1, ymm9, 0x03");
  EXPECT_TEXT(vzeroupper(), "vzeroupper");
}

TEST(Assembler, ControlInstructions) {
  EXPECT_TEXT(call(r11), "call r11");
  EXPECT_TEXT(jmp(Memory::scaled(rax, Scale::k8, 0x100)), "jmp [rax*8+0x100]");
  EXPECT_TEXT(ret(16), "ret 0x10");
  EXPECT_TEXT(ud2(), "ud2");
  EXPECT_TEXT(pause(), "pause");
  EXPECT_TEXT(prefetch(Prefetch::kLevel1, Memory{rax}), "prefetcht0 [rax]");
  EXPECT_TEXT(prefetch(Prefetch::kForWrite, Memory{rax}), "prefetchw [rax]");
  for (uint32_t bytes = 1; bytes <= 9; ++bytes) {
    Assembler masm;
    masm.nop(bytes);
    const auto [text, length] = disassemble_one(masm.bytes(), 0);
    EXPECT_TRUE(text.starts_with("nop") && length == bytes) << text;
  }
}

}  // namespace
}  // namespace bromo::x64
