// References, the object header, and where an object's parts lie.
#pragma once

#include <cstdint>

#include "base/bit_field.h"
#include "base/window.h"

namespace bromo {

// Coarser alignment lets the same 32 bits reach a larger heap.
inline constexpr size_t kFinestAlignment = 8;
inline constexpr size_t kCoarsestAlignment = 64;

struct ObjectEncoding {
  size_t alignment;
  size_t reference_scale;
  uint32_t alignment_shift;
  uint32_t reference_shift;
};
[[gnu::visibility("hidden")]] extern ObjectEncoding chosen_encoding;

inline size_t object_alignment() { return chosen_encoding.alignment; }
inline uint32_t alignment_shift() { return chosen_encoding.alignment_shift; }
// How many bytes a reference counts in: the object alignment, or 1 in a small heap.
inline size_t reference_scale() { return chosen_encoding.reference_scale; }
inline uint32_t reference_shift() { return chosen_encoding.reference_shift; }
inline bool references_are_scaled() { return reference_scale() != 1; }
inline bool references_are_addresses() { return !references_are_scaled() && window_base == 0; }
// Call this before there is any object or generated code. Until then both are the finest alignment.
void set_object_encoding(size_t alignment, bool scales_references);

inline constexpr uint32_t kFirstFieldOffset = 4;
inline constexpr uint32_t kArrayLengthOffset = 4;
inline constexpr uint32_t kArrayElementsOffset = 8;

enum class ClassId : uint32_t {};
enum class HashState : uint8_t { kNone, kFromAddress, kStored };

// `kInflated` means that the lock is held, and that the monitor table may have threads waiting to
// enter.
enum class LockState : uint8_t { kFree, kHeld, kInflated, kForwarded };

// The first four bytes of every object. Once it is forwarded, only LockBits keeps its meaning.
class Header {
 public:
  using LockBits = BitField<uint32_t, LockState, 2>;
  using HashBits = LockBits::Next<HashState, 2>;
  using CollectorBits = HashBits::Next<uint32_t, 8>;
  using ClassBits = CollectorBits::Next<ClassId, 20>;
  static_assert(ClassBits::kEnd == 32);
  // The number of the thread that the lock is reserved for (threads/lock_reservations.h), or 0. The
  // collector needs these bits only while it compacts.
  using ReserverBits = BitField<uint32_t, uint32_t, 4, CollectorBits::kEnd - 4>;
  static constexpr uint32_t kLastReserver = ReserverBits::decode(ReserverBits::kMask);
  // The bits that are all clear if the lock can be reserved.
  static constexpr uint32_t kReservationMask =
      LockBits::kMask | HashBits::kMask | ReserverBits::kMask;

  constexpr Header() = default;
  constexpr explicit Header(ClassId id) : word_{ClassBits::encode(id)} {}
  static constexpr Header from_word(uint32_t word) { return Header{word}; }

  constexpr uint32_t word() const { return word_; }
  constexpr ClassId class_id() const { return ClassBits::decode(word_); }
  constexpr LockState lock_state() const { return LockBits::decode(word_); }
  constexpr HashState hash_state() const { return HashBits::decode(word_); }
  constexpr uint32_t collector_bits() const { return CollectorBits::decode(word_); }
  constexpr uint32_t reserver() const { return ReserverBits::decode(word_); }
  constexpr bool is_forwarded() const { return lock_state() == LockState::kForwarded; }

  constexpr Header with(LockState state) const { return Header{LockBits::update(word_, state)}; }
  constexpr Header with(HashState state) const { return Header{HashBits::update(word_, state)}; }
  constexpr Header with_collector_bits(uint32_t bits) const {
    return Header{CollectorBits::update(word_, bits)};
  }
  constexpr Header reserved_for(uint32_t reserver) const {
    return Header{ReserverBits::update(word_, reserver)}.with(LockState::kHeld);
  }
  constexpr Header without_reservation() const {
    return reserver() == 0 ? *this : reserved_for(0).with(LockState::kFree);
  }

  constexpr bool operator==(const Header&) const = default;

 private:
  constexpr explicit Header(uint32_t word) : word_{word} {}

  uint32_t word_ = 0;
};

// A compressed reference: the object's offset in the VM's window, divided by the reference scale;
// 0 is null. It is the only form that a reference has: in the heap, in frames, in registers and in
// handles. A copy that the collector does not know of is stale after the next safepoint.
class Ref {
 public:
  constexpr Ref() = default;
  static constexpr Ref from_bits(uint32_t bits) { return Ref{bits}; }
  static Ref at(Address address) {
    return Ref{static_cast<uint32_t>((address - window_base) >> reference_shift())};
  }

  constexpr uint32_t bits() const { return bits_; }
  size_t offset() const { return bits_ * reference_scale(); }
  Address address() const { return window_base + offset(); }
  // Returns the address of an Unsafe (object, offset) pair: with null, `offset` is an address
  // outside the heap.
  Address locate(size_t offset) const { return is_null() ? offset : address() + offset; }
  constexpr bool is_null() const { return bits_ == 0; }
  constexpr bool operator==(const Ref&) const = default;

  // A raw field, without barriers. Outside the collector, references go through heap/access.h.
  template <typename T>
  T& field(size_t offset) const {
    return *at_address<T>(address() + offset);
  }

  Header& header() const { return field<Header>(0); }
  int32_t array_length() const { return field<int32_t>(kArrayLengthOffset); }

 private:
  constexpr explicit Ref(uint32_t bits) : bits_{bits} {}

  uint32_t bits_ = 0;
};

}  // namespace bromo
