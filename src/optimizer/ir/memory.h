// The one model of memory: what an access touches, and what may alias what.
#pragma once

#include "layout/metadata/class.h"

namespace bromo::optimizer {

// A part of memory. Two different locations never overlap, unless one is kAny. Besides the named
// values there is a location for each field, and one for the elements of each kind of array.
enum class Location : uint32_t {
  kNone,
  kAny,
  kImmutable,  // Never changes once it can be read: array lengths, most metadata.
  kThread,     // The fields of the ThreadRecord.
  kOffHeap,    // What Unsafe reaches with a null base.
  kFirstArray,
};

inline Location location_of(const Field& field) { return Location{Link{&field}.bits()}; }

// Boolean and byte arrays are one location, as they share their bytecodes.
constexpr Location elements_location(ValueKind kind) {
  return Location(raw(Location::kFirstArray) +
                  raw(kind == ValueKind::kBoolean ? ValueKind::kByte : kind));
}

constexpr bool is_elements(Location location) {
  return location >= Location::kFirstArray && location <= elements_location(ValueKind::kVoid);
}

// Null unless `location` is a field's.
inline const Field* field_of(Location location) {
  return location > elements_location(ValueKind::kVoid)
             ? Link<Field>::from_bits(raw(location)).get()
             : nullptr;
}

// For the printer. All arrays' elements have one name, and a field's location has none.
constexpr const char* name(Location location) {
  constexpr const char* kNames[] = {"none", "any", "immutable", "thread", "off_heap", "elements"};
  return kNames[raw(location < Location::kFirstArray ? location : Location::kFirstArray)];
}

// Whether a write to `written` may change what a read of `read` sees.
constexpr bool may_clobber(Location written, Location read) {
  if (written == Location::kNone || read == Location::kNone || read == Location::kImmutable) {
    return false;
  }
  return written == read || written == Location::kAny || read == Location::kAny;
}

// A load that is not plain acquires, and a store that is not plain releases. A kVolatile store is
// also followed by a full fence.
enum class Ordering : uint8_t { kPlain, kAcquireRelease, kVolatile };

// What the collector needs around an access.
enum class Barrier : uint8_t {
  kNone,  // A primitive; a root in the thread; a store that initialises a young object.
  // A store into an object that is young, unless an allocation since its own has had a pause.
  kAfterPause,
  kStrong,  // Any other reference.
  kWeak,    // A load of a referent, which the load keeps alive.
  kPeek,    // A load, with no barrier, of something that the collector changes in a pause.
};

// Whether the collector may change the word without any store of the program's.
constexpr bool is_weak(Barrier barrier) {
  return barrier == Barrier::kWeak || barrier == Barrier::kPeek;
}

constexpr const char* name(Barrier barrier) {
  constexpr const char* kNames[] = {"no_barrier", "after_pause", "strong", "weak", "peek"};
  return kNames[raw(barrier)];
}

// The address is `base + (index << scale) + offset`. A kRef base stands for its object's address.
// Null stands for the window's base, but for 0 if the location is kOffHeap. A kInt base is a link.
// A kInt index is not negative. A field's index is the constant 0.
struct Access {
  static Access of_field(const Field& field) {
    return {location_of(field),
            static_cast<int32_t>(field.offset),
            field.kind,
            0,
            field.is_volatile() ? Ordering::kVolatile : Ordering::kPlain,
            barrier_for(field.kind)};
  }
  static constexpr Access of_element(ValueKind kind) {
    return {
        elements_location(kind), kArrayElementsOffset, kind, static_cast<uint8_t>(size_log2(kind)),
        Ordering::kPlain,        barrier_for(kind)};
  }
  // An access with no barrier, whose index is not scaled.
  static constexpr Access at(Location location, size_t offset, ValueKind kind) {
    return {location, static_cast<int32_t>(offset), kind, 0, Ordering::kPlain, Barrier::kNone};
  }
  static constexpr Access of_length() {
    return at(Location::kImmutable, kArrayLengthOffset, ValueKind::kInt);
  }
  static constexpr Barrier barrier_for(ValueKind kind) {
    return kind == ValueKind::kReference ? Barrier::kStrong : Barrier::kNone;
  }

  // Whether the access may be moved, merged or forwarded like any other computation.
  constexpr bool is_plain() const { return ordering == Ordering::kPlain && !is_weak(barrier); }
  // Whether the index counts the array's own elements, as a bytecode's does.
  constexpr bool is_whole_element() const {
    return location == elements_location(kind) && offset == kArrayElementsOffset &&
           scale == size_log2(kind);
  }

  bool operator==(const Access&) const = default;

  Location location;
  int32_t offset;
  ValueKind kind;
  uint8_t scale;
  Ordering ordering;
  Barrier barrier;
};

// Whatever orders memory (a lock, a fence, an access that is not plain) counts as writing kAny.
struct Effects {
  Location reads = Location::kNone;
  Location writes = Location::kNone;
};

}  // namespace bromo::optimizer
