// The operations of the IR, and the conditions that they test.
#pragma once

#include <cstdint>

#include "optimizer/ir/types.h"

namespace bromo::optimizer {

enum OpFlag : uint16_t {
  kFloating = 1,      // In no block: each use materializes it. Equal ones are the same node.
  kPure = 2,          // A function of its inputs that is safe anywhere, so it may be moved.
  kRepeatable = 4,    // A function of its inputs, but safe only below the checks before it.
  kRemovable = 8,     // Dead when its value is unused. kPure and kRepeatable imply this.
  kCommutative = 16,  // A constant operand is the second.
  kTests = 32,        // Applies Node::condition to inputs 0 and 1.
  kAccesses = 64,     // Has Node::access; inputs 0 and 1 are the base and the index.
  kHasState = 128,    // Has a frame state, and is a site.
  kTerminator = 256,  // The last node of its block.
  kLowered = 512,     // Gone before the backend runs.
};

// X(enumerator, printed name, flags). Comments give the inputs, and `payloads` of Node.
// Arithmetic has Java's semantics, and its operands have the node's type unless noted.
//
// On vectors, arithmetic works in each lane at the lane's width, and ir/vector_support.h says what
// the processor has. The differences from scalars:
// - kAnd, kOr and kXor also take floating lanes, and masks. kAbs and the high products take all
//   integer lanes. The bit counts keep the type.
// - The count of a shift is a kInt or a vector of the same type, modulo the lane's width.
// - Conversions keep the number of lanes. kConvert and kZeroExtend go between any widths, and the
//   first also between masks.
// - kBitCast keeps the low bytes, and adds zeros if the result is longer.
// clang-format off
#define BROMO_OPS(X)                                                                               \
  X(kConstant, "constant", kFloating)  /* `bits`: ints sign-extended, floats as bits, null 0. */   \
  X(kObject, "object", kFloating)      /* Graph::objects[`object.index`], never null. */           \
  X(kClass, "class", kFloating)        /* The link of `klass`. */                                  \
  X(kThread, "thread", kFloating)      /* The ThreadRecord's address, a kLong. */                  \
  X(kVirtualObject, "virtual", kFloating) /* Only in frame states: see VirtualObjectState. */      \
  /* First in the entry block. `slot` is the argument's; in OSR code, the template frame's */      \
  /* (locals, then stack). */                                                                      \
  X(kParameter, "parameter", kRemovable)                                                           \
  X(kPhi, "phi", kRemovable)           /* First in its block; an input for each predecessor. */    \
  X(kException, "exception", 0)        /* First in a landing pad: what was thrown. */              \
                                                                                                   \
  X(kAdd, "add", kPure | kCommutative)                                                             \
  X(kSub, "sub", kPure)                                                                            \
  X(kMul, "mul", kPure | kCommutative)                                                             \
  X(kDiv, "div", kRepeatable)          /* An integer divisor is not 0, but may be -1. */           \
  X(kRem, "rem", kRepeatable)          /* From kRem to kReverseBytes: integers only. */            \
  X(kUnsignedDiv, "unsigned_div", kRepeatable)                                                     \
  X(kUnsignedRem, "unsigned_rem", kRepeatable)                                                     \
  X(kMulHigh, "mul_high", kPure | kCommutative) /* Both high products are for kLong only. */       \
  X(kUnsignedMulHigh, "unsigned_mul_high", kPure | kCommutative)                                   \
  X(kAnd, "and", kPure | kCommutative)                                                             \
  X(kOr, "or", kPure | kCommutative)                                                               \
  X(kXor, "xor", kPure | kCommutative)                                                             \
  X(kCompressBits, "compress_bits", kPure) /* value, mask. Both only if the processor can. */      \
  X(kExpandBits, "expand_bits", kPure)                                                             \
  X(kShl, "shl", kPure)                /* Counts are kInt, taken modulo the width. */              \
  X(kShr, "shr", kPure)                                                                            \
  X(kUshr, "ushr", kPure)                                                                          \
  X(kRotateLeft, "rotate_left", kPure)                                                             \
  X(kMin, "min", kPure | kCommutative) /* kMin and kMax are for floating point too. */             \
  X(kMax, "max", kPure | kCommutative)                                                             \
  X(kBitCount, "bit_count", kPure)     /* The three counts give a kInt, also of a kLong. */        \
  X(kLeadingZeros, "leading_zeros", kPure)                                                         \
  X(kTrailingZeros, "trailing_zeros", kPure)                                                       \
  X(kReverseBits, "reverse_bits", kPure)                                                           \
  X(kReverseBytes, "reverse_bytes", kPure)                                                         \
  X(kNeg, "neg", kPure)                                                                            \
  X(kAbs, "abs", kPure)                /* From kAbs to kRound: floating point only. */             \
  X(kSqrt, "sqrt", kPure)                                                                          \
  X(kFma, "fma", kPure)                /* a * b + c. Made only if the processor has it. */         \
  X(kRound, "round", kPure)            /* To a whole number, by `rounding`. */                     \
  X(kConvert, "convert", kPure)        /* Java's cast from the input's type to the node's. */      \
  X(kZeroExtend, "zero_extend", kPure) /* kInt to kLong. */                                        \
  X(kNarrow, "narrow", kPure)          /* To `narrow_kind`: kByte, kShort or kChar. */             \
  X(kBitCast, "bit_cast", kPure)       /* Between kInt and kFloat, or kLong and kDouble. */        \
  /* Between a kFloat and the bits of a binary16, a short. Made only if the processor can. */      \
  X(kHalfToFloat, "half_to_float", kPure)                                                          \
  X(kFloatToHalf, "float_to_half", kPure)                                                          \
  X(kCompare, "compare", kPure | kLowered) /* -1, 0 or 1; with a NaN, `unordered_result`. */       \
  /* Input 2 if the test holds, else input 3. The result is not floating point. */                 \
  X(kSelect, "select", kRepeatable | kTests)                                                       \
                                                                                                   \
  X(kVectorConstant, "vector_constant", kFloating) /* `lanes`, also of a mask. */                  \
  X(kBroadcast, "broadcast", kPure)    /* A scalar of the lanes' type. */                          \
  X(kExtractLane, "extract_lane", kPure) /* A vector; `lane`. */                                   \
  X(kReduce, "reduce", kPure)          /* Combines the lanes by `reduction`, in any order. */      \
  X(kUnsignedMin, "unsigned_min", kPure | kCommutative)                                            \
  X(kUnsignedMax, "unsigned_max", kPure | kCommutative)                                            \
  X(kSaturatingAdd, "saturating_add", kPure | kCommutative)                                        \
  X(kSaturatingSub, "saturating_sub", kPure)                                                       \
  X(kUnsignedSaturatingAdd, "unsigned_saturating_add", kPure | kCommutative)                       \
  X(kUnsignedSaturatingSub, "unsigned_saturating_sub", kPure)                                      \
  /* Two vectors of shorts. Each int is the sum of two neighbouring products. */                   \
  X(kMultiplyAddPairs, "multiply_add_pairs", kPure | kCommutative)                                 \
  /* Two vectors of unsigned bytes. Each long is the sum of eight absolute differences. */         \
  X(kSumOfDifferences, "sum_of_differences", kPure | kCommutative)                                 \
  /* Indices, then one table or two. An index is as wide as a lane, and is taken modulo the */     \
  /* number of lanes in the tables. */                                                             \
  X(kPermute, "permute", kPure)                                                                    \
  X(kCompareLanes, "compare_lanes", kPure) /* The mask of the lanes where `condition` holds. */    \
  X(kBlend, "blend", kPure)            /* A mask, the lanes where it is set, the others. */        \
  /* A vector and a mask. kCompressLanes moves the selected lanes to the front, kExpandLanes */    \
  /* moves them back, and the other lanes are 0. */                                                \
  X(kCompressLanes, "compress_lanes", kPure)                                                       \
  X(kExpandLanes, "expand_lanes", kPure)                                                           \
  X(kMaskToBits, "mask_to_bits", kPure) /* A kLong with one bit for each lane, the first lowest. */\
  X(kBitsToMask, "bits_to_mask", kPure) /* Ignores the bits that have no lane. */                  \
  X(kFirstLanes, "first_lanes", kPure) /* The mask of so many lanes: a kInt, from 0 to all. */     \
  /* These four may have a mask as their last input. The other lanes are not accessed, and are */  \
  /* read as 0. `indices` are ints that add to the index. A scatter goes from first to last. */    \
  X(kLoadVector, "load_vector", kAccesses | kRemovable)                                            \
  X(kStoreVector, "store_vector", kAccesses)   /* base, index, value. */                           \
  X(kGather, "gather", kAccesses | kRemovable) /* base, 0, indices. */                             \
  X(kScatter, "scatter", kAccesses)            /* base, 0, value, indices. */                      \
  /* An object of the Vector API: its kClass, that of its array, and the value; `payload`. */      \
  X(kBoxVector, "box_vector", kHasState | kRemovable | kLowered)                                   \
  X(kUnboxVector, "unbox_vector", kRepeatable | kLowered) /* An object; `payload`. */              \
                                                                                                   \
  X(kLoadClass, "load_class", kRepeatable) /* The link of a non-null object's class. */            \
  X(kLoad, "load", kAccesses)          /* Narrow kinds are widened; kBoolean is unsigned. */       \
  X(kStore, "store", kAccesses)        /* base, index, value. */                                   \
  /* The atomics are for kInt, kLong and kRef, and sequentially consistent. */                     \
  X(kCompareAndSet, "compare_and_set", kAccesses) /* base, index, expected, value; 1 or 0. */      \
  /* base, index, expected, value; gives the old value. */                                         \
  X(kCompareAndExchange, "compare_and_exchange", kAccesses)                                        \
  X(kExchange, "exchange", kAccesses)  /* base, index, value; gives the old value. */              \
  X(kFetchAdd, "fetch_add", kAccesses) /* base, index, amount; gives the old value. No kRef. */    \
  /* The access's address, a kLong. It lives across no safepoint but a kPoll that lists it. */     \
  X(kAddress, "address", kAccesses | kRemovable)                                                   \
  /* `ordering`. kVolatile is a full fence; kPlain only keeps earlier stores before later ones. */ \
  /* An input is the one object that a kPlain fence publishes. */ \
  X(kFence, "fence", 0)                                                                            \
  X(kSpinHint, "spin_hint", 0)         /* Memory is read again after it, as after a fence. */      \
                                                                                                   \
  /* kNew and kNewArray give a zeroed object. They throw without a landing pad. */                 \
  X(kNew, "new", kHasState | kRemovable)            /* A kClass. */                                \
  /* A kClass or the link of any class of reference arrays, and a length >= 0. */                  \
  X(kNewArray, "new_array", kHasState | kRemovable)                                                \
  /* A wrapper's `valueOf`: a kClass, the value and the cache array; `box`. */                     \
  X(kBox, "box", kHasState | kRemovable | kLowered)                                                \
  X(kMonitorEnter, "monitor_enter", kHasState) /* Not null. The state already has the lock. */     \
  X(kMonitorExit, "monitor_exit", 0)   /* The newest lock's object. Reaches no safepoint. */       \
  /* One input for each argument, a receiver not null; `call`. If an interface call finds no */    \
  /* method, it calls runtime::throw_wrong_receiver with the same state and pad. */                \
  X(kCall, "call", kHasState)                                                                      \
  X(kCallRuntime, "call_runtime", kHasState) /* `function`, with up to three inputs. */            \
  X(kCallLeaf, "call_leaf", 0)         /* `function`, by the C convention; no safepoint. */        \
  /* Inputs come in pairs: a kAddress that is live across the poll, and the object it is of. */    \
  X(kPoll, "poll", kHasState)                                                                      \
  /* Deoptimizes with `deopt_reason` unless the test holds. */                                     \
  X(kGuard, "guard", kTests | kHasState)                                                           \
  /* Deoptimizes with `deopt_reason` if the next access faults, as on a truncated file. */         \
  X(kFaultGuard, "fault_guard", kHasState)                                                         \
  X(kKeepAlive, "keep_alive", 0)       /* Keeps its input live up to here. Has no code. */         \
  /* A place with a state that re-executes, for passes that have to add a site. If it has an */    \
  /* input, that object's constructor has just returned. */                                        \
  X(kCheckpoint, "checkpoint", kHasState | kLowered)                                               \
  /* In a preheader. Guards hoisted out of the loop go just before it, and take its state. */      \
  X(kLoopEntry, "loop_entry", kHasState | kLowered)                                                \
                                                                                                   \
  X(kJump, "jump", kTerminator)                                                                    \
  X(kBranch, "branch", kTerminator | kTests) /* To successor 0 if the test holds, else to 1. */    \
  X(kSwitch, "switch", kTerminator)    /* A kInt; `cases`. Successor 0 is the default. */          \
  /* Directly follows a kCall or kCallRuntime. Successor 0 is for the call's return, and 1 is */   \
  /* its landing pad, where its value does not exist and no register has survived. */              \
  X(kTry, "try", kTerminator)                                                                      \
  X(kReturn, "return", kTerminator)    /* The result, if any. Polls. No lock is held. */           \
  X(kThrow, "throw", kTerminator | kHasState) /* The throwable or null. Has no landing pad. */     \
  X(kDeoptimize, "deoptimize", kTerminator | kHasState) /* With `deopt_reason`. */                 \
  X(kUnreachable, "unreachable", kTerminator) /* After a call that never returns. */
// clang-format on

enum class Op : uint8_t {
#define BROMO_OP_ENUMERATOR(enumerator, name, flags) enumerator,
  BROMO_OPS(BROMO_OP_ENUMERATOR)
#undef BROMO_OP_ENUMERATOR
};

struct OpInfo {
  const char* name;
  uint16_t flags;
};

inline constexpr OpInfo kOpInfo[] = {
#define BROMO_OP_INFO(enumerator, name, flags) {name, flags},
    BROMO_OPS(BROMO_OP_INFO)
#undef BROMO_OP_INFO
};

constexpr const char* name(Op op) { return kOpInfo[raw(op)].name; }
// Whether the operation has any of `flags`.
constexpr bool has_flag(Op op, unsigned flags) { return (kOpInfo[raw(op)].flags & flags) != 0; }

// The second input is a count: a kInt, whatever the type of the first.
constexpr bool is_shift_or_rotation(Op op) { return op >= Op::kShl && op <= Op::kRotateLeft; }
// Both inputs have the node's type.
constexpr bool is_binary_arithmetic(Op op) {
  return op >= Op::kAdd && op <= Op::kMax && !is_shift_or_rotation(op);
}

enum class Rounding : uint8_t { kToNearestEven, kDown, kUp };

// Both operands have one type, but in the class tests. Only this header relies on the order: each
// condition is followed by its opposite for integers.
enum class Condition : uint8_t {
  // Of the comparisons, references have only these two. With a NaN, kEqual is false and kNotEqual
  // true.
  kEqual,
  kNotEqual,
  // The signed orders, which are false with a NaN.
  kLess,
  kGreaterEqual,
  kGreater,
  kLessEqual,
  // The unsigned orders: a range check is `index kBelow length`. For floating point they are the
  // signed ones, but true with a NaN.
  kBelow,
  kAboveEqual,
  kAbove,
  kBelowEqual,
  // The class tests take an object and a class link. Only a kClass follows kHasClass, which is
  // true of exactly that class. Null has no class and is an instance of none.
  kHasClass,
  kLacksClass,
  kIsInstance,
  kIsNotInstance,
  kIsCastable,  // Null or an instance.
  kIsNotCastable,
};

constexpr bool is_equality(Condition condition) { return condition <= Condition::kNotEqual; }
constexpr bool is_class_test(Condition condition) { return condition >= Condition::kHasClass; }
// For floating point: whether the condition is an order that is true with a NaN.
constexpr bool is_unsigned(Condition condition) {
  return condition >= Condition::kBelow && !is_class_test(condition);
}
constexpr bool is_signed_order(Condition condition) {
  return condition >= Condition::kLess && condition <= Condition::kLessEqual;
}
constexpr bool tests_exact_class(Condition condition) {
  return condition == Condition::kHasClass || condition == Condition::kLacksClass;
}
// Whether null counts as an instance.
constexpr bool tests_cast(Condition condition) {
  return condition == Condition::kIsCastable || condition == Condition::kIsNotCastable;
}
// Of an equality or a class test: whether the condition holds where the operands do not match.
constexpr bool is_negated(Condition condition) { return raw(condition) % 2 != 0; }

// The condition that holds exactly when `condition` does not, for operands of `type`.
constexpr Condition negated(Condition condition, Type type) {
  const auto opposite = static_cast<Condition>(raw(condition) ^ 1);
  if (!is_floating(type) || opposite < Condition::kLess) return opposite;
  constexpr int kDistance = raw(Condition::kBelow) - raw(Condition::kLess);
  return static_cast<Condition>(raw(opposite) +
                                (opposite < Condition::kBelow ? kDistance : -kDistance));
}

// The same comparison with its operands exchanged. Not for class tests.
constexpr Condition swapped(Condition condition) {
  switch (condition) {
    case Condition::kLess: return Condition::kGreater;
    case Condition::kGreater: return Condition::kLess;
    case Condition::kLessEqual: return Condition::kGreaterEqual;
    case Condition::kGreaterEqual: return Condition::kLessEqual;
    case Condition::kBelow: return Condition::kAbove;
    case Condition::kAbove: return Condition::kBelow;
    case Condition::kBelowEqual: return Condition::kAboveEqual;
    case Condition::kAboveEqual: return Condition::kBelowEqual;
    default: return condition;
  }
}

inline const char* name(Condition condition) {
  constexpr const char* kNames[] = {"eq",          "ne",
                                    "lt",          "ge",
                                    "gt",          "le",
                                    "below",       "above_eq",
                                    "above",       "below_eq",
                                    "has_class",   "lacks_class",
                                    "is_instance", "is_not_instance",
                                    "is_castable", "is_not_castable"};
  return kNames[raw(condition)];
}

}  // namespace bromo::optimizer
