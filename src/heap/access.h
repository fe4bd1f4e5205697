// The one way for C++ to read and write objects.
//
// An `object` is a Handle or a Ref, and is not null; nothing here checks bounds or types. Only
// `clone` reaches a safepoint. A Ref or span that is returned is stale after the next safepoint, so
// a reference load that takes the thread returns a Handle instead.
#pragma once

#include <concepts>
#include <span>

#include "heap/barriers.h"
#include "threads/thread.h"

namespace bromo::heap {

template <typename T>
concept AnyRef = std::same_as<T, Ref> || std::same_as<T, Handle>;

// Numbers, and VM pointers and links in injected fields.
template <typename T>
concept Primitive = std::is_trivially_copyable_v<T> && !AnyRef<T>;

// kVolatile is sequentially consistent. Read-modify-write operations always are.
enum class Order : uint8_t { kPlain, kVolatile };

inline Ref bare(Ref object) { return object; }
inline Ref bare(Handle object) { return object.peek(); }

inline Class& type_of(AnyRef auto object) { return class_of(bare(object)); }

// Returns false for null.
inline bool is_instance(AnyRef auto object, const Class& type) {
  return !object.is_null() && type_of(object).is_subtype_of(type);
}

// A static field is the field at its offset in the holder's mirror.
inline Ref mirror_of(const Class& type) { return load_acquire(type.mirror); }
inline Handle mirror_of(Thread& thread, const Class& type) {
  return thread.handle(mirror_of(type));
}
// Returns the mirror of a class that was found in a profile, a watched word or a list of classes,
// none of which keep it alive. Returns null if the class is being unloaded; otherwise the class
// lives as long as the mirror is held.
inline Ref mirror_if_alive(const Class& type) { return after_weak_load(mirror_of(type)); }
inline Class& class_from(AnyRef auto mirror) { return class_from_mirror(bare(mirror)); }

// --- Primitive fields. The type is always written out: `store<int32_t>(object, offset, 1)`.

template <Primitive T>
T load(AnyRef auto object, size_t offset, Order order = Order::kPlain) {
  const T& field = bare(object).template field<T>(offset);
  if (order == Order::kPlain) return load_relaxed(field);
  T value;
  __atomic_load(&field, &value, __ATOMIC_SEQ_CST);
  return value;
}

template <Primitive T>
void store(AnyRef auto object, size_t offset, std::type_identity_t<T> value,
           Order order = Order::kPlain) {
  T& field = bare(object).template field<T>(offset);
  if (order == Order::kPlain) return store_relaxed(field, value);
  atomic_exchange(field, value);
}

// Load and store a primitive of any kind, zero-extended, as JavaValue::from_bits takes it. A stored
// boolean keeps only its lowest bit.
uint64_t load_bits(Ref object, size_t offset, ValueKind kind, Order order = Order::kPlain);
void store_bits(Ref object, size_t offset, ValueKind kind, uint64_t bits,
                Order order = Order::kPlain);

// --- Reference fields. `Ref{}` and `Handle{}` are null.

inline Ref load_reference(AnyRef auto object, size_t offset, Order order = Order::kPlain) {
  Ref& slot = bare(object).template field<Ref>(offset);
  Ref value;
  __atomic_load(&slot, &value, order == Order::kPlain ? __ATOMIC_ACQUIRE : __ATOMIC_SEQ_CST);
  return after_load(&slot, value);
}

inline Handle load_reference(Thread& thread, AnyRef auto object, size_t offset,
                             Order order = Order::kPlain) {
  return thread.handle(load_reference(object, offset, order));
}

// Runs the load and SATB barriers on the slot, so that its value may be compared and returned.
inline Ref& slot_for_exchange(Ref object, size_t offset) {
  Ref& slot = object.field<Ref>(offset);
  after_load(&slot, load_acquire(slot));
  before_overwrite(slot);
  return slot;
}

// A plain store is a release, so it publishes the value's header and fields.
inline void store_reference(AnyRef auto object, size_t offset, AnyRef auto value,
                            Order order = Order::kPlain) {
  Ref& slot = bare(object).template field<Ref>(offset);
  before_overwrite(slot);
  if (order == Order::kPlain) {
    store_release(slot, bare(value));
  } else {
    atomic_exchange(slot, bare(value));
  }
  mark_card(&slot);
}

// Returns the field's previous value, which equals `expected` exactly when the exchange happened.
inline Ref compare_and_exchange_reference(AnyRef auto object, size_t offset, AnyRef auto expected,
                                          AnyRef auto value) {
  Ref& slot = slot_for_exchange(bare(object), offset);
  const Ref old = compare_and_exchange(slot, bare(expected), bare(value));
  mark_card(&slot);
  return old;
}

inline Ref exchange_reference(AnyRef auto object, size_t offset, AnyRef auto value) {
  Ref& slot = slot_for_exchange(bare(object), offset);
  const Ref old = atomic_exchange(slot, bare(value));
  mark_card(&slot);
  return old;
}

// --- Arrays

inline int32_t array_length(AnyRef auto array) { return bare(array).array_length(); }

constexpr size_t element_offset(ValueKind kind, size_t index) {
  return kArrayElementsOffset + (index << size_log2(kind));
}

template <Primitive T>
std::span<T> elements(AnyRef auto array) {
  return {&bare(array).template field<T>(kArrayElementsOffset),
          static_cast<size_t>(array_length(array))};
}

inline Ref load_element(AnyRef auto array, size_t index) {
  return load_reference(array, element_offset(ValueKind::kReference, index));
}

inline Handle load_element(Thread& thread, AnyRef auto array, size_t index) {
  return thread.handle(load_element(array, index));
}

inline void store_element(AnyRef auto array, size_t index, AnyRef auto value) {
  store_reference(array, element_offset(ValueKind::kReference, index), value);
}

// System.arraycopy between arrays of one element kind, in bounds. It checks each reference if the
// arrays' types call for that, and returns how many elements it copied: fewer than `count` if the
// next element may not be stored.
size_t copy_elements(Ref from, size_t from_index, Ref to, size_t to_index, size_t count);

// Makes a shallow copy of an instance or array, unlocked and with a hash of its own. The caller
// checks Cloneable and registers a finalizer. Mirrors and References cannot be cloned.
Throws<Handle> clone(Thread& thread, Handle object);

// --- java.lang.ref.Reference

// Reference.refersTo, which keeps nothing alive.
bool refers_to(Ref reference, Ref object);
// Reference.clear0.
void clear_referent(Ref reference);

}  // namespace bromo::heap
