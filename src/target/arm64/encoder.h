// The encoder of AArch64's scalar instructions. The destination comes first.
//
// Each call emits exactly the one instruction that it names. An operand that the instruction cannot
// hold stops the VM. Arithmetic has Size::k32 or k64.
//
// In long code, veneers may come before any instruction: jumps that carry on conditional branches
// whose labels are still unbound. So an instruction's offset is known only once it is emitted.
#pragma once

#include <cstdint>
#include <optional>

#include "target/arm64/registers.h"
#include "target/arm64/relocation_formats.h"
#include "target/code_buffer.h"
#include "target/operands.h"

namespace bromo::arm64 {

enum class Shift : uint8_t { kLsl, kLsr, kAsr, kRor };
enum class Extend : uint8_t { kUxtb, kUxth, kUxtw, kUxtx, kSxtb, kSxth, kSxtw, kSxtx };

struct Shifted {
  constexpr Shifted(Register value, Shift shift = Shift::kLsl, uint8_t bits = 0)
      : reg{value}, kind{shift}, amount{bits} {}

  Register reg;
  Shift kind;
  uint8_t amount;
};

struct Extended {
  Register reg;
  Extend kind;
  uint8_t amount = 0;  // Of a shift to the left, at most 4.
};

// An address in one of the forms that a load or a store has.
struct Place {
  enum class Mode : uint8_t { kOffset, kPreIndex, kPostIndex, kIndexed };

  // The offset satisfies `is_access_offset`.
  static constexpr Place at(Register base, int32_t offset = 0) { return {base, offset}; }
  static constexpr Place pre_index(Register base, int32_t step) {
    return {base, step, Mode::kPreIndex};
  }
  static constexpr Place post_index(Register base, int32_t step) {
    return {base, step, Mode::kPostIndex};
  }
  // A scaled index is multiplied by the size of the access. `extend` takes 32 or 64 bits.
  static constexpr Place indexed(Register base, Register index, bool is_scaled = false,
                                 Extend extend = Extend::kUxtx) {
    return {base, 0, Mode::kIndexed, index, is_scaled, extend};
  }

  Register base;
  int32_t offset = 0;
  Mode mode = Mode::kOffset;
  Register index = kNoRegister;
  bool is_scaled = false;
  Extend extend = Extend::kUxtx;
};

// The log2 of the bytes that an access of a floating-point register moves.
enum class FloatSize : uint8_t { k8, k16, k32, k64, k128 };
constexpr FloatSize float_size_of(Precision precision) {
  return precision == Precision::kSingle ? FloatSize::k32 : FloatSize::k64;
}

// Each enumerator's value is its field of the instruction.
enum class AddOp : uint8_t { kAdd, kAdds, kSub, kSubs };
// The last four invert their second operand, which is a register.
enum class LogicOp : uint8_t { kAnd, kOrr, kEor, kAnds, kBic, kOrn, kEon, kBics };
enum class MoveWideOp : uint8_t { kMovn, kMovz = 2, kMovk };
enum class BitfieldOp : uint8_t { kSbfm, kBfm, kUbfm };
enum class SelectOp : uint8_t { kCsel, kCsinc, kCsinv, kCsneg };
enum class UnaryOp : uint8_t { kRbit, kRev16, kRev32, kRev64, kClz, kCls };
enum class DivideOp : uint8_t { kUdiv = 2, kSdiv };
// The long forms multiply 32 bits to 64, and the high ones give the upper 64 of 128.
enum class MultiplyOp : uint8_t {
  kMadd,
  kMsub,
  kSmaddl,
  kSmsubl,
  kSmulh,
  kUmaddl = 10,
  kUmsubl,
  kUmulh
};
enum class AtomicOp : uint8_t { kLdadd, kLdclr, kLdeor, kLdset, kSwp = 8 };
enum class Barrier : uint8_t { kLoads = 9, kStores, kAll };  // In the inner shareable domain.
enum class Hint : uint8_t { kNop, kYield };
enum class Prefetch : uint8_t {
  kLoadLevel1,
  kLoadLevel2 = 2,
  kStoreLevel1 = 16,
  kStoreLevel2 = 18
};
enum class FloatUnaryOp : uint8_t {
  kFmov,
  kFabs,
  kFneg,
  kFsqrt,
  kFcvtToSingle,
  kFcvtToDouble,
  kFcvtToHalf = 7,
  kFrintn,
  kFrintp,
  kFrintm,
  kFrintz,
  kFrinta
};
enum class FloatOp : uint8_t { kFmul, kFdiv, kFadd, kFsub, kFmax, kFmin };
enum class FusedOp : uint8_t { kFmadd, kFmsub, kFnmadd, kFnmsub };
// To a signed integer, which saturates and is 0 for a NaN.
enum class ToIntegerOp : uint8_t { kFcvtns, kFcvtas = 4, kFcvtps = 8, kFcvtms = 16, kFcvtzs = 24 };

// What acquires and what releases, in an atomic instruction.
struct Ordering {
  bool acquires = false;
  bool releases = false;
};

constexpr uint32_t bits_of(Size size) { return 8U << raw(size); }

// Twelve bits, perhaps shifted left by twelve.
constexpr bool is_add_immediate(int64_t value) {
  return (value & ~0xfffLL) == 0 || (value & ~0xfff000LL) == 0;
}
constexpr bool is_access_offset(int64_t offset, uint32_t size_log2) {
  const bool is_scaled = offset >= 0 && offset % (1 << size_log2) == 0;
  return (offset >= -256 && offset < 256) || (is_scaled && offset >> size_log2 < 4096);
}
constexpr bool is_pair_offset(int64_t offset, uint32_t size_log2) {
  return offset % (1 << size_log2) == 0 && offset >> size_log2 >= -64 && offset >> size_log2 < 64;
}
// The field for a value that repeats one rotated run of ones. Size::k32 takes its low half.
std::optional<uint32_t> encode_logic_immediate(Size size, uint64_t value);
// The field for the bits of a number that `fmov` can hold.
std::optional<uint8_t> encode_float_immediate(Precision precision, uint64_t bits);

class Encoder : public CodeBuffer {
 public:
  void emit(uint32_t instruction) {
    emit_veneers_if_due();
    emit32(instruction);
  }
  // Afterwards no veneer comes before any of so many instructions.
  void emit_veneers_if_due(uint32_t instructions = 1) {
    const uint32_t horizon = offset() + (instructions - 1) * kInstructionBytes;
    if (horizon >= veneers_due_) emit_veneers(horizon);
  }
  uint32_t last_instruction() const { return offset() - kInstructionBytes; }

  // Arithmetic. With an immediate or an extended operand, `left` and a `to` that sets no flags may
  // be sp, and not zr.
  void add_sub(AddOp op, Size size, Register to, Register left, Shifted right);
  void add_sub(AddOp op, Size size, Register to, Register left, Extended right);
  void add_sub(AddOp op, Size size, Register to, Register left, int64_t right);
  void add(Size size, Register to, Register left, auto right) {
    add_sub(AddOp::kAdd, size, to, left, right);
  }
  void sub(Size size, Register to, Register left, auto right) {
    add_sub(AddOp::kSub, size, to, left, right);
  }
  void cmp(Size size, Register left, auto right) { add_sub(AddOp::kSubs, size, zr, left, right); }
  void logic(LogicOp op, Size size, Register to, Register left, Shifted right);
  void logic(LogicOp op, Size size, Register to, Register left, uint64_t right);
  void tst(Size size, Register left, auto right) { logic(LogicOp::kAnds, size, zr, left, right); }
  void mov(Size size, Register to, Register from);  // Either may be sp.
  void move_wide(MoveWideOp op, Size size, Register to, uint16_t value, uint32_t shift = 0);
  // `addend` is zr for a plain product, and for the high forms.
  void multiply(MultiplyOp op, Size size, Register to, Register left, Register right,
                Register addend = zr);
  // Division by zero gives zero, and overflow wraps.
  void divide(DivideOp op, Size size, Register to, Register left, Register right);
  // kRev32 reverses a whole register of 32 bits.
  void unary(UnaryOp op, Size size, Register to, Register from);

  // Shifts and bit fields.
  void shift(Shift kind, Size size, Register to, Register from, uint32_t count);
  void shift(Shift kind, Size size, Register to, Register from, Register count);
  void bitfield(BitfieldOp op, Size size, Register to, Register from, uint32_t rotation,
                uint32_t top_bit);
  void sign_extend(Size size, Register to, Size from_size, Register from) {
    bitfield(BitfieldOp::kSbfm, size, to, from, 0, bits_of(from_size) - 1);
  }
  void zero_extend(Register to, Size from_size, Register from);  // From any size.
  void extr(Size size, Register to, Register high, Register low, uint32_t lowest_bit);

  // Conditions.
  void select(SelectOp op, Size size, Register to, Register if_true, Register otherwise,
              Condition condition);
  void cset(Register to, Condition condition) {
    select(SelectOp::kCsinc, Size::k32, to, zr, zr, negate(condition));
  }
  // Compares if the condition holds, and otherwise sets the flags to `nzcv`. The immediate lies
  // between -31 and 31.
  void ccmp(Size size, Register left, Register right, uint8_t nzcv, Condition condition);
  void ccmp(Size size, Register left, int32_t right, uint8_t nzcv, Condition condition);

  // Loads and stores. A pair has 32 bits or more, and no index.
  void ldr(Size size, Register to, Place from);
  void ldrs(Size size, Register to, Size from_size, Place from);
  void str(Size size, Register from, Place to);
  void ldr(FloatSize size, FloatRegister to, Place from);
  void str(FloatSize size, FloatRegister from, Place to);
  void ldp(Size size, Register first, Register second, Place from);
  void stp(Size size, Register first, Register second, Place to);
  void ldp(FloatSize size, FloatRegister first, FloatRegister second, Place from);
  void stp(FloatSize size, FloatRegister first, FloatRegister second, Place to);
  void prfm(Prefetch hint, Place address);  // The offset is as for 64 bits.

  // Ordered and atomic accesses, which must be aligned. The last two need `CpuFeatures::lse`.
  void ldar(Size size, Register to, Register address);
  void stlr(Size size, Register from, Register address);
  void ldxr(Size size, Register to, Register address, bool acquires);
  void stxr(Size size, Register failed, Register from, Register address, bool releases);
  void cas(Size size, Register expected_then_old, Register value, Register address, Ordering order);
  void atomic(AtomicOp op, Size size, Register value, Register old, Register address,
              Ordering order);
  void dmb(Barrier barrier);
  void isb();
  void hint(Hint hint);

  // Control flow. An `Address` is that of other generated code.
  void b(Label& target);
  void b(Address target);
  void bl(Label& target);
  void bl(Address target);
  void br(Register target);
  void blr(Register target);
  void ret();
  void brk(uint16_t code = 0);
  void udf();
  // These reach any label that is not bound yet, and back by `reach_of` their format. The last two
  // jump if the value is zero or, without `if_zero`, if it is not.
  void b(Condition condition, Label& target);
  void cbz(bool if_zero, Size size, Register value, Label& target);
  void tbz(bool if_zero, Register value, uint32_t index, Label& target);

  // Scalar floating point.
  void float_unary(FloatUnaryOp op, Precision from_precision, FloatRegister to, FloatRegister from);
  void fcvt_from_half(FloatRegister to, FloatRegister from);  // To single precision.
  void float_op(FloatOp op, Precision precision, FloatRegister to, FloatRegister left,
                FloatRegister right);
  void fused(FusedOp op, Precision precision, FloatRegister to, FloatRegister left,
             FloatRegister right, FloatRegister addend);
  void fcmp(Precision precision, FloatRegister left, FloatRegister right);
  void fcmp_zero(Precision precision, FloatRegister left);
  void fcsel(Precision precision, FloatRegister to, FloatRegister if_true, FloatRegister otherwise,
             Condition condition);
  void fmov(Size size, FloatRegister to, Register from);  // These two move bits.
  void fmov(Size size, Register to, FloatRegister from);
  void fmov(Precision precision, FloatRegister to, uint8_t encoded);
  void scvtf(Precision precision, FloatRegister to, Size from_size, Register from);
  void to_integer(ToIntegerOp op, Size size, Register to, Precision precision, FloatRegister from);
  // These two set all 16 bytes.
  void mov(FloatRegister to, FloatRegister from);
  void movi_zero(FloatRegister to);

 protected:
  // For the branches that are due at that offset.
  void emit_veneers(uint32_t horizon);

 private:
  // `opcode` has the size, the kind of register and the direction.
  void access(uint32_t opcode, uint32_t size_log2, uint32_t reg, Place place);
  void access_pair(uint32_t opcode, uint32_t size_log2, uint32_t first, uint32_t second,
                   Place place);
  void emit_branch(uint32_t instruction, RelocationFormat format, Label& target);
  void emit_branch(uint32_t instruction, Address target);

  uint32_t veneers_due_ = UINT32_MAX;
};

}  // namespace bromo::arm64
