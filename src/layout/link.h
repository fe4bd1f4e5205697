// How metadata points at metadata.
#pragma once

#include <cstdint>
#include <span>

#include "base/units.h"

namespace bromo {

// The address of something in the VM's reservation, which lies below 2 GB. Generated code loads a
// link with a 32-bit move and uses it as it is.
template <typename T>
class Link {
 public:
  constexpr Link() = default;
  Link(T* target) : address_{static_cast<uint32_t>(address_of(target))} {}

  static Link from_bits(uint32_t bits) { return at_address<T>(bits); }
  uint32_t bits() const { return address_; }

  T* get() const { return at_address<T>(address_); }
  operator T*() const { return get(); }
  T* operator->() const { return get(); }

 private:
  uint32_t address_ = 0;
};

template <typename T>
class LinkSpan {
 public:
  constexpr LinkSpan() = default;
  LinkSpan(std::span<T> elements)
      : data_{elements.data()}, size_{static_cast<uint32_t>(elements.size())} {}

  T* data() const { return data_; }
  uint32_t size() const { return size_; }
  bool empty() const { return size_ == 0; }
  T* begin() const { return data(); }
  T* end() const { return data() + size_; }
  T& operator[](size_t index) const { return data()[index]; }
  std::span<T> span() const { return {data(), size_}; }

 private:
  Link<T> data_;
  uint32_t size_ = 0;
};

}  // namespace bromo
