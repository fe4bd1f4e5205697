// The stubs of the foreign function API. The library has already classified each call for the C
// convention, so a stub only moves values between Java's slots and the places that it is told.
#pragma once

#include <vector>

#include "base/units.h"
#include "base/value_kind.h"
#include "layout/objects/object.h"

namespace bromo::codegen {

// Where C has a value. The roles are numbered as in the library's VMStorage.
struct ForeignPlace {
  enum class Kind : uint8_t { kInteger, kVector, kStack, kRole, kNone };
  enum Role : uint8_t { kTargetAddress, kReturnBuffer, kCapturedState };

  Kind kind;
  int32_t index;  // A register's number, an offset among the stack arguments, or a Role.

  bool is(Role role) const { return kind == Kind::kRole && index == role; }
  auto operator<=>(const ForeignPlace&) const = default;
};

// From VMStorage.type, which the library numbers differently on each target.
ForeignPlace::Kind place_kind_of(uint8_t storage_type);

// A pointer into the heap is two of these: a reference, then a long offset that has no place.
struct ForeignArgument {
  ValueKind kind;
  ForeignPlace place;

  auto operator<=>(const ForeignArgument&) const = default;
};

struct ForeignSignature {
  std::vector<ForeignArgument> arguments;
  ValueKind result_kind = ValueKind::kVoid;
  std::vector<ForeignPlace> results;  // More than one go through the return buffer.
  bool captures_errno = false;
  bool is_critical = false;  // The thread stays running, so nothing moves during the call.

  auto operator<=>(const ForeignSignature&) const = default;
};

// What linkToNative jumps to. There is one for each signature, and it lives for ever, because
// nothing keeps the library's entry point object alive while a call is inside. 0 if the code space
// is full.
Address downcall_stub(const ForeignSignature& signature);

// Runs the method handle in `target` with the arguments in `slots`, whose first is left for the
// handle itself, and returns the bits of the result.
using UpcallFunction = uint64_t (*)(Ref* target, uint64_t* slots);

// A C function that calls `function`. It leaves no frame of its own, so it may be freed even by the
// Java code that it called. 0 if the code space is full.
Address make_upcall_stub(const ForeignSignature& signature, UpcallFunction function, Ref* target);
// Returns its `target`, or null if there is no such stub.
Ref* free_upcall_stub(Address stub);

}  // namespace bromo::codegen
