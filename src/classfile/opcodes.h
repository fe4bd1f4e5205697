// The instruction set (JVMS 6.5).
#pragma once

#include <cstdint>

#include "base/units.h"

namespace bromo::classfile {

// clang-format off
enum class Opcode : uint8_t {
  kNop, kAconstNull, kIconstM1, kIconst0, kIconst1, kIconst2, kIconst3, kIconst4, kIconst5,
  kLconst0, kLconst1, kFconst0, kFconst1, kFconst2, kDconst0, kDconst1, kBipush, kSipush, kLdc,
  kLdcW, kLdc2W, kIload, kLload, kFload, kDload, kAload, kIload0, kIload1, kIload2, kIload3,
  kLload0, kLload1, kLload2, kLload3, kFload0, kFload1, kFload2, kFload3, kDload0, kDload1,
  kDload2, kDload3, kAload0, kAload1, kAload2, kAload3, kIaload, kLaload, kFaload, kDaload,
  kAaload, kBaload, kCaload, kSaload, kIstore, kLstore, kFstore, kDstore, kAstore, kIstore0,
  kIstore1, kIstore2, kIstore3, kLstore0, kLstore1, kLstore2, kLstore3, kFstore0, kFstore1,
  kFstore2, kFstore3, kDstore0, kDstore1, kDstore2, kDstore3, kAstore0, kAstore1, kAstore2,
  kAstore3, kIastore, kLastore, kFastore, kDastore, kAastore, kBastore, kCastore, kSastore, kPop,
  kPop2, kDup, kDupX1, kDupX2, kDup2, kDup2X1, kDup2X2, kSwap, kIadd, kLadd, kFadd, kDadd, kIsub,
  kLsub, kFsub, kDsub, kImul, kLmul, kFmul, kDmul, kIdiv, kLdiv, kFdiv, kDdiv, kIrem, kLrem,
  kFrem, kDrem, kIneg, kLneg, kFneg, kDneg, kIshl, kLshl, kIshr, kLshr, kIushr, kLushr, kIand,
  kLand, kIor, kLor, kIxor, kLxor, kIinc, kI2l, kI2f, kI2d, kL2i, kL2f, kL2d, kF2i, kF2l, kF2d,
  kD2i, kD2l, kD2f, kI2b, kI2c, kI2s, kLcmp, kFcmpl, kFcmpg, kDcmpl, kDcmpg, kIfeq, kIfne, kIflt,
  kIfge, kIfgt, kIfle, kIfIcmpeq, kIfIcmpne, kIfIcmplt, kIfIcmpge, kIfIcmpgt, kIfIcmple,
  kIfAcmpeq, kIfAcmpne, kGoto, kJsr, kRet, kTableswitch, kLookupswitch, kIreturn, kLreturn,
  kFreturn, kDreturn, kAreturn, kReturn, kGetstatic, kPutstatic, kGetfield, kPutfield,
  kInvokevirtual, kInvokespecial, kInvokestatic, kInvokeinterface, kInvokedynamic, kNew,
  kNewarray, kAnewarray, kArraylength, kAthrow, kCheckcast, kInstanceof, kMonitorenter,
  kMonitorexit, kWide, kMultianewarray, kIfnull, kIfnonnull, kGotoW, kJsrW,
};
// clang-format on

inline constexpr uint32_t kOpcodeCount = raw(Opcode::kJsrW) + 1;

struct OpcodeInfo {
  enum Flag : uint8_t {
    kCanThrow = 1,         // Linkage errors count. Unbalanced monitors at a return do not.
    kBranch = 2,           // Has one target: the `if`s, `goto` and `jsr`.
    kNoFallThrough = 4,    // `jsr` included.
    kLoadsLocal = 8,       // Not `iinc` or `ret`.
    kStoresLocal = 16,     // Not `iinc`.
    kVariableEffect = 32,  // `pops` and `pushes` depend on the operands: see `stack_effect`.
  };

  const char* name;
  uint8_t length;  // 0 for `wide` and the switches.
  uint8_t pops;    // In slots.
  uint8_t pushes;
  uint8_t flags;
};

extern const OpcodeInfo kOpcodeInfo[kOpcodeCount];

inline const OpcodeInfo& info(Opcode opcode) { return kOpcodeInfo[raw(opcode)]; }
inline const char* name(Opcode opcode) { return info(opcode).name; }

inline bool has_flag(Opcode opcode, OpcodeInfo::Flag flag) {
  return (info(opcode).flags & flag) != 0;
}
inline bool can_throw(Opcode opcode) { return has_flag(opcode, OpcodeInfo::kCanThrow); }
inline bool is_branch(Opcode opcode) { return has_flag(opcode, OpcodeInfo::kBranch); }
inline bool falls_through(Opcode opcode) { return !has_flag(opcode, OpcodeInfo::kNoFallThrough); }
inline bool is_local_load(Opcode opcode) { return has_flag(opcode, OpcodeInfo::kLoadsLocal); }
inline bool is_local_store(Opcode opcode) { return has_flag(opcode, OpcodeInfo::kStoresLocal); }

constexpr bool is_between(Opcode opcode, Opcode first, Opcode last) {
  return first <= opcode && opcode <= last;
}
constexpr bool is_constant_load(Opcode opcode) {
  return is_between(opcode, Opcode::kAconstNull, Opcode::kLdc2W);
}
constexpr bool is_conversion(Opcode opcode) {
  return is_between(opcode, Opcode::kI2l, Opcode::kI2s);
}
// `lcmp` and its siblings, which push -1, 0 or 1.
constexpr bool is_three_way_comparison(Opcode opcode) {
  return is_between(opcode, Opcode::kLcmp, Opcode::kDcmpg);
}
constexpr bool is_invoke(Opcode opcode) {
  return is_between(opcode, Opcode::kInvokevirtual, Opcode::kInvokedynamic);
}
constexpr bool is_field_access(Opcode opcode) {
  return is_between(opcode, Opcode::kGetstatic, Opcode::kPutfield);
}
constexpr bool is_return(Opcode opcode) {
  return is_between(opcode, Opcode::kIreturn, Opcode::kReturn);
}
constexpr bool is_array_load(Opcode opcode) {
  return is_between(opcode, Opcode::kIaload, Opcode::kSaload);
}
constexpr bool is_array_store(Opcode opcode) {
  return is_between(opcode, Opcode::kIastore, Opcode::kSastore);
}
constexpr bool is_switch(Opcode opcode) {
  return opcode == Opcode::kTableswitch || opcode == Opcode::kLookupswitch;
}
constexpr bool is_jsr(Opcode opcode) { return opcode == Opcode::kJsr || opcode == Opcode::kJsrW; }
constexpr bool invokes_with_receiver(Opcode opcode) {
  return is_invoke(opcode) && opcode != Opcode::kInvokestatic && opcode != Opcode::kInvokedynamic;
}

}  // namespace bromo::classfile
