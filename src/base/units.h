// Sizes, addresses and the arithmetic on them.
#pragma once

#include <cstddef>
#include <cstdint>
#include <type_traits>

namespace bromo {

using Address = uintptr_t;

inline constexpr size_t kKiB = 1024;
inline constexpr size_t kMiB = 1024 * kKiB;
inline constexpr size_t kGiB = 1024 * kMiB;

template <typename Enum>
constexpr std::underlying_type_t<Enum> raw(Enum value) {
  return static_cast<std::underlying_type_t<Enum>>(value);
}

// `alignment` is a power of two.
template <typename T>
constexpr T align_down(T value, size_t alignment) {
  return static_cast<T>(value & ~static_cast<T>(alignment - 1));
}

template <typename T>
constexpr T align_up(T value, size_t alignment) {
  return align_down(static_cast<T>(value + static_cast<T>(alignment - 1)), alignment);
}

template <typename T>
T* at_address(Address address) {
  return reinterpret_cast<T*>(address);
}

template <typename T>
Address address_of(T* pointer) {
  return reinterpret_cast<Address>(pointer);
}

// Base of the classes that can be neither copied nor moved.
class Immovable {
 public:
  Immovable(const Immovable&) = delete;
  Immovable& operator=(const Immovable&) = delete;

 protected:
  constexpr Immovable() = default;
  ~Immovable() = default;
};

}  // namespace bromo
