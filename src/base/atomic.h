// Atomic access to plain fields. Structures in VM memory stay trivially copyable, so they cannot
// hold std::atomic members.
#pragma once

#include <type_traits>

namespace bromo {

template <typename T>
T load_relaxed(const T& field) {
  T value;
  __atomic_load(&field, &value, __ATOMIC_RELAXED);
  return value;
}

template <typename T>
T load_acquire(const T& field) {
  T value;
  __atomic_load(&field, &value, __ATOMIC_ACQUIRE);
  return value;
}

template <typename T>
void store_relaxed(T& field, std::type_identity_t<T> value) {
  __atomic_store(&field, &value, __ATOMIC_RELAXED);
}

template <typename T>
void store_release(T& field, std::type_identity_t<T> value) {
  __atomic_store(&field, &value, __ATOMIC_RELEASE);
}

// The read-modify-write operations are sequentially consistent.

template <typename T>
T atomic_exchange(T& field, std::type_identity_t<T> value) {
  T old;
  __atomic_exchange(&field, &value, &old, __ATOMIC_SEQ_CST);
  return old;
}

// Returns the field's previous value, which equals `expected` exactly when the exchange happened.
template <typename T>
T compare_and_exchange(T& field, std::type_identity_t<T> expected, std::type_identity_t<T> value) {
  __atomic_compare_exchange(&field, &expected, &value, false, __ATOMIC_SEQ_CST, __ATOMIC_SEQ_CST);
  return expected;
}

template <typename T>
bool compare_and_set(T& field, std::type_identity_t<T> expected, std::type_identity_t<T> value) {
  return __atomic_compare_exchange(&field, &expected, &value, false, __ATOMIC_SEQ_CST,
                                   __ATOMIC_SEQ_CST);
}

template <typename T>
T fetch_add(T& field, std::type_identity_t<T> amount) {
  return __atomic_fetch_add(&field, amount, __ATOMIC_SEQ_CST);
}

template <typename T>
T fetch_or(T& field, std::type_identity_t<T> bits) {
  return __atomic_fetch_or(&field, bits, __ATOMIC_SEQ_CST);
}

template <typename T>
T fetch_and(T& field, std::type_identity_t<T> bits) {
  return __atomic_fetch_and(&field, bits, __ATOMIC_SEQ_CST);
}

inline void full_fence() { __atomic_thread_fence(__ATOMIC_SEQ_CST); }

}  // namespace bromo
