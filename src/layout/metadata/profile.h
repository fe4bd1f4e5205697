// A method's profile, which the template tiers fill, and its deoptimization history.
//
// Threads update counts without synchronisation, so readers take them as estimates.
#pragma once

#include "layout/metadata/method.h"

namespace bromo {

// The counts of a conditional branch. A switch has instead one uint32_t for its default, then one a
// case.
struct BranchProfile {
  uint32_t taken;
  uint32_t not_taken;
};

// The classes seen at one instruction: the receivers of invokevirtual and invokeinterface; the
// operands of checkcast and instanceof; the arrays of aastore.
struct TypeProfile {
  static constexpr uint32_t kRows = 3;
  struct Row {
    ClassId id;  // 0 marks a free row.
    uint32_t count;
  };

  Row rows[kRows];
  uint32_t others;
  uint32_t saw_null;
};

struct ContextProfile;

// The profile's records follow the struct.
struct alignas(8) Profile {
  static constexpr uint32_t kRecordAlignment = 8;

  // For each bci, where its record lies, in units of kRecordAlignment from this struct; else 0.
  Link<uint16_t> record_index;
  // Calls counted so far: `calls_granted - Method::call_countdown`. Loop iterations likewise.
  uint32_t calls_granted;
  uint32_t loops_granted;
  uint32_t size;
  Link<ContextProfile> contexts;  // Null until the method is chosen for the top tier.

  template <typename Record>
  Record* record_at(Bci bci) const {
    const Address index = record_index.get()[bci];
    return index == 0 ? nullptr : at_address<Record>(address_of(this) + index * kRecordAlignment);
  }
};

// Gives the method a profile if it has none. Returns null for a method too large to profile, and
// when metadata is scarce.
Profile* ensure_profile(Method& method);

// How often the method has been called since it got its profile.
uint32_t profiled_calls(const Method& method);

// Drops the rows of classes for which `is_dead` holds, before their ids are reused.
void forget_dead_classes(Method& method, bool (*is_dead)(const Class&));

// Why optimized code deoptimized at a bytecode. The first five, and kException, are also recorded
// when any tier throws there, so that the optimizer compiles the throwing path at once.
enum class DeoptReason : uint8_t {
  kNull,
  kRange,  // An index, or a negative array size.
  kDivideByZero,
  kClassCast,
  kArrayStore,
  kException,   // An exception reached a handler from here.
  kUnreached,   // A branch or case that the profile had never seen.
  kUnresolved,  // A class or member was unresolved, or not yet initialised.
  kUnexpectedType,
  kUnexpectedNull,
  kLoopPredicate,  // A check hoisted out of the loop with this header.
  kLoopLimit,
  kIntrinsic,    // Arguments that an intrinsic leaves to the real method.
  kSpeculation,  // Any other speculation.
  kNone,         // The code was invalidated, through no fault of this site.
};

const char* deopt_reason_name(DeoptReason deopt_reason);

struct SiteHistory {
  Link<SiteHistory> next;
  uint16_t bci;
  uint16_t deopt_reasons;
  // What the method does with an exception that it gets here, as the runtime packs it; else 0.
  uint32_t exception_uses;
};

// Finds or adds the record. Returns null if there is no metadata room for it.
SiteHistory* ensure_site_history(Method& method, Bci bci);

// If there is no metadata room for the record, the compiler speculates wrongly again, but ever more
// seldom.
void record_deopt_reason(Method& method, Bci bci, DeoptReason deopt_reason);
bool has_deoptimized(const Method& method, Bci bci, DeoptReason deopt_reason);

}  // namespace bromo
