// The ids by which native code and agents name methods and fields.
//
//   63            32 31              1  0
//   [ class serial ][ member's link ][ obsolete ]
//
// An id may outlive its member, whose memory then goes to another member. So the id carries the
// serial of the class that the member dies with, and the link is followed only once that class is
// known to live.
#pragma once

#include "layout/metadata/method.h"
#include "threads/thread.h"

namespace bromo::linker {

enum class MemberId : uint64_t {};

inline constexpr int kMemberSerialShift = 32;
inline constexpr uint32_t kObsoleteMethodBit = 1;

inline uint32_t serial_in(MemberId id) {
  return static_cast<uint32_t>(raw(id) >> kMemberSerialShift);
}
inline uint32_t link_in(MemberId id) {
  return static_cast<uint32_t>(raw(id)) & ~kObsoleteMethodBit;
}

// The `id_of` functions are safe in a signal handler. A method's id names every version of the
// method.
MemberId id_of(Method& method);
MemberId id_of(const Field& field);
// Returns an id that names only this version of the method, and is valid for as long as the version
// is loaded.
MemberId id_of_obsolete(const Method& method);

inline bool names_obsolete_method(MemberId id) { return (raw(id) & kObsoleteMethodBit) != 0; }

bool hold_class(Thread& thread, uint32_t serial, Handle target);

// Keeps the member loaded as long as the current handle scope and `target` last. Returns false if
// the member has been unloaded, or is about to be. `target` may be null; an instance or a mirror
// that has the member saves taking a lock. Reaches no safepoint.
inline bool hold_member(Thread& thread, MemberId id, Handle target = {}) {
  return serial_in(id) == 0 ? link_in(id) != 0 : hold_class(thread, serial_in(id), target);
}

// The id must be held: see `hold_member`.
inline Method& method_of(MemberId id) { return *Link<Method>::from_bits(link_in(id)); }
inline Field& field_of(MemberId id) { return *Link<Field>::from_bits(link_in(id)); }

// For the linker, which holds `tables_mutex`, as a class enters and leaves its loader's list.
void assign_serial(Class& type);
void withdraw_serial(const Class& type);

}  // namespace bromo::linker
