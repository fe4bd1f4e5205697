// What an optimized frame holds at a site, and the bytes that record it.
#pragma once

#include <vector>

#include "base/function_ref.h"
#include "layout/code/code.h"

namespace bromo {

struct ValueLocation {
  enum class In : uint8_t {
    kNowhere,        // Dead, or the second slot of a long or double.
    kStack,          // payload n is the 8-byte word at `fp - 8 * n`, n >= 1.
    kRegister,       // A hardware register number.
    kFloatRegister,  //
    kConstant,       // The value's bits. Null is 0.
    kConstantTable,  // An index into Code::constants.
    kVirtualObject,  // An index into the site's virtual objects.
    // A lane of a vector, which starts at `fp - payload`. For `encode` it also stands for the lanes
    // after it, which are all the elements of a virtual array.
    kLane,
    kMaskLane,  // What `decode` makes of a kLane in an array of booleans.
  };

  In in = In::kNowhere;
  int64_t payload = 0;
};

// A scalar-replaced object: an allocation that the optimizer removed. Fields that are not listed
// are zero.
struct VirtualObject {
  struct FieldValue {
    uint32_t offset;
    ValueKind kind;
    ValueLocation value;
  };

  Link<Class> type;
  int32_t length = 0;  // Only for an array.
  // The object stands for the result of valueOf, so it must come from the box's cache if it is in
  // range.
  bool is_cached_box = false;
  std::vector<FieldValue> fields;
};

struct ElidedLock {
  uint32_t position;  // Among all the frame's locks, oldest first.
  ValueLocation object;
};

struct SiteDescription {
  // The stack words, numbered as in ValueLocation, that hold references. Every reference that
  // `values` names is among these or in Site::reference_registers.
  std::vector<uint32_t> reference_words;
  // For each scope, outermost first: all its locals, then its operand stack. For `encode`, a
  // kNowhere also stands for the next `payload` slots.
  std::vector<ValueLocation> values;
  std::vector<VirtualObject> virtual_objects;
  std::vector<ElidedLock> elided_locks;  // By position.

  // Keeps the vectors' capacity, for the next site.
  void clear();
  // Appends the description to `bytes`. Classes are encoded as their index in `classes`, which may
  // grow and becomes Code::classes.
  void encode(std::vector<uint8_t>& bytes, std::vector<Link<Class>>& classes) const;
  static SiteDescription decode(const Code& code, const Site& site);
};

// Reads one unsigned LEB128 number of a description, and advances `next`.
inline uint64_t read_number(const uint8_t*& next) {
  uint64_t value = 0;
  for (uint32_t shift = 0;; shift += 7) {
    value |= uint64_t{*next & 0x7FU} << shift;
    if (*next++ < 0x80) return value;
  }
}

// This function and `elided_lock_count` decode only the start of the site's description.
void for_each_reference_word(const Code& code, const Site& site, auto visit) {
  const uint8_t* next = code.descriptions.data() + site.description;
  for (uint64_t left = read_number(next); left != 0; --left)
    visit(static_cast<uint32_t>(read_number(next)));
}
uint32_t elided_lock_count(const Code& code, const Site& site);
// How many entries of the lock stack the frame has. A lock that it is waiting for counts.
uint32_t held_lock_count(const Code& code, const Site& site);

}  // namespace bromo
