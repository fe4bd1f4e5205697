// Names for the SSE and AVX instructions that `Assembler::sse` and `Assembler::avx` emit.
#pragma once

#include <cstdint>

namespace bromo::x64 {

// Both are numbered as a VEX prefix encodes them.
enum class MandatoryPrefix : uint8_t { kNone, k66, kF3, kF2 };
enum class OpcodeMap : uint8_t { kPrimary, k0F, k0F38, k0F3A };

// With k512, a comparison writes the mask register that has its destination's number, and only
// operations that AVX-512 has under the same opcode will do.
enum class VectorLength : uint8_t { k128, k256, k512 };

constexpr VectorLength length_for(uint32_t bytes) { return static_cast<VectorLength>(bytes / 32); }

// What AVX-512 does with the lanes that the mask register k1 leaves out, as its prefix encodes it.
enum class Masking : uint8_t { kNone = 0, kKeep = 0x01, kZero = 0x81 };

// kPaddd, kMovdquStore, kAesenc and so on.
enum class VectorOp : uint16_t {
#define BROMO_VECTOR_OP(name, prefix, map, opcode, traits) k##name,
#include "target/x64/vector_ops.inc"
#undef BROMO_VECTOR_OP
};

struct VectorEncoding {
  static constexpr uint16_t kUnary = 1 << 0;  // The AVX form has no extra source.
  static constexpr uint16_t kImmediate = 1 << 1;
  static constexpr uint16_t kWide = 1 << 2;
  static constexpr uint16_t kOnly128 = 1 << 3;
  static constexpr uint16_t kOnly256 = 1 << 4;
  static constexpr uint16_t kOnlySse = 1 << 5;
  static constexpr uint16_t kOnlyAvx = 1 << 6;
  static constexpr uint16_t kOnlyMemory = 1 << 7;
  static constexpr uint16_t kOnlyRegister = 1 << 8;
  static constexpr uint16_t kWideIn512 = 1 << 9;
  static constexpr uint16_t kOnly512 = 1 << 10;  // Needs AVX-512, at any length.

  static const VectorEncoding& of(VectorOp op);
  constexpr bool has(uint16_t trait) const { return (traits & trait) != 0; }

  MandatoryPrefix prefix;
  OpcodeMap map;
  uint8_t opcode;
  uint16_t traits;
};

// Shifts by a constant, as opcode * 8 + opcode extension. The last two count whole bytes.
enum class VectorShift : uint16_t {
  kPsrlw = 0x71 * 8 + 2,
  kPsraw = 0x71 * 8 + 4,
  kPsllw = 0x71 * 8 + 6,
  kPsrld = 0x72 * 8 + 2,
  kPsrad = 0x72 * 8 + 4,
  kPslld = 0x72 * 8 + 6,
  kPsrlq = 0x73 * 8 + 2,
  kPsllq = 0x73 * 8 + 6,
  kPsrldq = 0x73 * 8 + 3,
  kPslldq = 0x73 * 8 + 7,
};

}  // namespace bromo::x64
