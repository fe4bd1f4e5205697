// The operations of the IR, their value types, and the conditions that they test.
#pragma once

#include <cstdint>

#include "base/units.h"
#include "base/value_kind.h"

namespace bromo::optimizer {

// kInt and kRef are 32 bits, with a zero upper half in a register. A metadata link is a kInt.
enum class Type : uint8_t { kVoid, kInt, kLong, kFloat, kDouble, kRef };

constexpr bool is_floating(Type type) { return type == Type::kFloat || type == Type::kDouble; }
constexpr bool is_integral(Type type) { return type == Type::kInt || type == Type::kLong; }
constexpr bool is_wide(Type type) { return type == Type::kLong || type == Type::kDouble; }

constexpr Type type_of(ValueKind kind) {
  switch (kind) {
    case ValueKind::kLong: return Type::kLong;
    case ValueKind::kFloat: return Type::kFloat;
    case ValueKind::kDouble: return Type::kDouble;
    case ValueKind::kReference: return Type::kRef;
    case ValueKind::kVoid: return Type::kVoid;
    default: return Type::kInt;
  }
}

enum OpFlag : uint16_t {
  kFloating = 1,      // In no block: each use materialises it. Equal ones are the same node.
  kPure = 2,          // A function of its inputs that is safe anywhere: it may be moved.
  kRepeatable = 4,    // A function of its inputs, but safe only below the checks before it.
  kRemovable = 8,     // Dead when its value is unused. The three above imply it.
  kCommutative = 16,  // A constant operand is the second.
  kTests = 32,        // Applies Node::condition to inputs 0 and 1.
  kAccesses = 64,     // Has Node::access; inputs 0 and 1 are the base and the index.
  kHasState = 128,    // Has a frame state, and is a site.
  kTerminator = 256,  // The last node of its block.
  kLowered = 512,     // Gone before the backend runs.
};

// X(enumerator, printed name, flags). Comments give the inputs, then the payload in Node.
// Arithmetic has Java's semantics, and its operands have the node's type unless noted.
// clang-format off
#define BROMO_OPS(X)                                                                               \
  X(kConstant, "constant", kFloating)  /* `bits`: ints sign-extended, floats as bits, null 0. */   \
  X(kObject, "object", kFloating)      /* Graph::objects[`number`], never null. */                 \
  X(kClass, "class", kFloating)        /* The link of `klass`. */                                  \
  X(kThread, "thread", kFloating)      /* The ThreadRecord's address, a kLong. */                  \
  X(kVirtualObject, "virtual", kFloating) /* Only in frame states: see VirtualObjectState. */      \
  /* First in the entry block. `number` is the argument slot; in OSR code, the template frame's */ \
  /* slot (locals, then stack). */                                                                 \
  X(kParameter, "parameter", kRemovable)                                                           \
  X(kPhi, "phi", kRemovable)           /* First in its block; an input for each predecessor. */    \
  X(kException, "exception", 0)        /* First in a landing pad: what was thrown. */              \
                                                                                                   \
  X(kAdd, "add", kPure | kCommutative)                                                             \
  X(kSub, "sub", kPure)                                                                            \
  X(kMul, "mul", kPure | kCommutative)                                                             \
  X(kDiv, "div", kRepeatable)          /* An integer divisor is not 0, but may be -1. */           \
  X(kRem, "rem", kRepeatable)          /* This and all down to kReverseBytes: integers only. */    \
  X(kUnsignedDiv, "unsigned_div", kRepeatable)                                                     \
  X(kUnsignedRem, "unsigned_rem", kRepeatable)                                                     \
  X(kMulHigh, "mul_high", kPure | kCommutative) /* kLong only, as is the next. */                  \
  X(kUnsignedMulHigh, "unsigned_mul_high", kPure | kCommutative)                                   \
  X(kAnd, "and", kPure | kCommutative)                                                             \
  X(kOr, "or", kPure | kCommutative)                                                               \
  X(kXor, "xor", kPure | kCommutative)                                                             \
  X(kShl, "shl", kPure)                /* Counts are kInt, taken modulo the width. */              \
  X(kShr, "shr", kPure)                                                                            \
  X(kUshr, "ushr", kPure)                                                                          \
  X(kRotateLeft, "rotate_left", kPure)                                                             \
  X(kMin, "min", kPure | kCommutative) /* This and the next: floating point too. */                \
  X(kMax, "max", kPure | kCommutative)                                                             \
  X(kBitCount, "bit_count", kPure)     /* These three give a kInt, from a kInt or a kLong. */      \
  X(kLeadingZeros, "leading_zeros", kPure)                                                         \
  X(kTrailingZeros, "trailing_zeros", kPure)                                                       \
  X(kReverseBytes, "reverse_bytes", kPure)                                                         \
  X(kNeg, "neg", kPure)                                                                            \
  X(kAbs, "abs", kPure)                /* This and the next three: floating point only. */         \
  X(kSqrt, "sqrt", kPure)                                                                          \
  X(kFma, "fma", kPure)                /* a * b + c. Made only if the processor has it. */         \
  X(kRound, "round", kPure)            /* `number` is a Rounding. */                               \
  X(kConvert, "convert", kPure)        /* Java's cast from the input's type to the node's. */      \
  X(kZeroExtend, "zero_extend", kPure) /* kInt to kLong. */                                        \
  X(kNarrow, "narrow", kPure)          /* `number` is ValueKind kByte, kShort or kChar. */         \
  X(kBitCast, "bit_cast", kPure)       /* Between kInt and kFloat, or kLong and kDouble. */        \
  X(kCompare, "compare", kPure | kLowered) /* -1, 0 or 1; `bits` if unordered. */                  \
  /* Input 2 if the test holds, else input 3. The result is not floating point. */                 \
  X(kSelect, "select", kRepeatable | kTests)                                                       \
                                                                                                   \
  X(kLoadClass, "load_class", kRepeatable) /* The link of a non-null object's class. */            \
  X(kLoad, "load", kAccesses)          /* Narrow kinds are widened; kBoolean is unsigned. */       \
  X(kStore, "store", kAccesses)        /* base, index, value. */                                   \
  /* The atomics are for kInt, kLong and kRef, and sequentially consistent. */                     \
  X(kCompareAndSet, "compare_and_set", kAccesses) /* base, index, expected, value; 1 or 0. */      \
  X(kCompareAndExchange, "compare_and_exchange", kAccesses) /* The same; the old value. */         \
  X(kExchange, "exchange", kAccesses)  /* base, index, value; the old value. */                    \
  X(kFetchAdd, "fetch_add", kAccesses) /* The same, but not for kRef. */                           \
  /* The access's address, a kLong. It lives across no safepoint but a kPoll that lists it. */     \
  X(kAddress, "address", kAccesses | kRemovable)                                                   \
  /* A kPlain fence only keeps the stores before it from passing those after it. */                \
  X(kFence, "fence", 0)                /* `number` is an Ordering; kVolatile is a full fence. */   \
                                                                                                   \
  /* Both give a zeroed object. They throw without a landing pad. */                               \
  X(kNew, "new", kHasState | kRemovable)            /* A kClass. */                                \
  X(kNewArray, "new_array", kHasState | kRemovable) /* A kClass, and a length >= 0. */             \
  /* `valueOf`: a kClass, the value and the cache array; `box`. */                                 \
  X(kBox, "box", kHasState | kRemovable | kLowered)                                                \
  X(kMonitorEnter, "monitor_enter", kHasState) /* Not null. The state already has the lock. */     \
  X(kMonitorExit, "monitor_exit", 0)   /* The newest lock's object. It reaches no safepoint. */    \
  /* One input for each argument, a receiver not null; `call`. If an interface call finds no */    \
  /* method, it calls runtime::throw_wrong_receiver with the same state and pad. */                \
  X(kCall, "call", kHasState)                                                                      \
  X(kCallRuntime, "call_runtime", kHasState) /* `function`, with up to three inputs. */            \
  X(kCallLeaf, "call_leaf", 0)         /* `function`, by the C convention; no safepoint. */        \
  /* Runs `program` over the first kInt elements: a positive multiple of its lanes. */             \
  X(kVectorLoop, "vector_loop", 0)                                                                 \
  /* Its inputs are pairs: a kAddress that is live across it, and the object that gives it anew. */\
  X(kPoll, "poll", kHasState)                                                                      \
  X(kGuard, "guard", kTests | kHasState) /* Deoptimizes with `deopt_reason` unless the test holds. */  \
  /* Deoptimizes with `deopt_reason` if the access that follows faults, as on a truncated file. */     \
  X(kFaultGuard, "fault_guard", kHasState)                                                         \
  X(kKeepAlive, "keep_alive", 0)       /* Its input is live up to here. It has no code. */         \
  X(kAssume, "assume", kTests | kLowered) /* The test is known to hold from here on. */            \
  /* A place with a state that re-executes, for passes that have to add a site. */                 \
  X(kCheckpoint, "checkpoint", kHasState | kLowered)                                               \
  /* In a preheader. Guards hoisted out of the loop go just before it, and take its state. */      \
  X(kLoopEntry, "loop_entry", kHasState | kLowered)                                                \
                                                                                                   \
  X(kJump, "jump", kTerminator)                                                                    \
  X(kBranch, "branch", kTerminator | kTests) /* To successor 0 if the test holds, else to 1. */    \
  X(kSwitch, "switch", kTerminator)    /* A kInt; `cases`. Successor 0 is the default. */          \
  /* Directly follows a kCall or kCallRuntime. Successor 0 is for its return, and 1 is its */      \
  /* landing pad, where its value does not exist and no register has survived. */                  \
  X(kTry, "try", kTerminator)                                                                      \
  X(kReturn, "return", kTerminator)    /* The result, if any. It polls. No lock is held. */        \
  X(kThrow, "throw", kTerminator | kHasState) /* The throwable or null. It has no pad. */          \
  X(kDeoptimize, "deoptimize", kTerminator | kHasState) /* With `deopt_reason`. */                     \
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
// Whether it has any of `flags`.
constexpr bool has_flag(Op op, unsigned flags) { return (kOpInfo[raw(op)].flags & flags) != 0; }

enum class Rounding : uint8_t { kToNearestEven, kDown, kUp };

// Each is next to its opposite for integers. Both operands have one type, but for the class tests.
enum class Condition : uint8_t {
  // References have only these two. With a NaN, kEqual is false and kNotEqual true.
  kEqual,
  kNotEqual,
  // Signed. With a NaN they are false.
  kLess,
  kGreaterEqual,
  kGreater,
  kLessEqual,
  // Unsigned. For floating point they are the four above, but true with a NaN.
  // A range check is `index kBelow length`.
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

constexpr bool is_class_test(Condition condition) { return condition >= Condition::kHasClass; }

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

const char* name(Condition condition);
const char* name(Type type);

}  // namespace bromo::optimizer
