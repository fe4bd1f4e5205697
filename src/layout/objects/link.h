// How metadata points at metadata.
#pragma once

#include <cstdint>
#include <span>

#include "base/window.h"

namespace bromo {

// A compressed pointer to metadata or code: an offset in the first 2 GB of the VM's window; 0 is
// null. Generated code keeps links in registers too, and passes them to the runtime.
template <typename T>
class Link {
 public:
  constexpr Link() = default;
  Link(T* target) : bits_{window_offset(address_of(target))} {}

  static Link from_bits(uint32_t bits) { return at_address<T>(bits); }
  uint32_t bits() const { return bits_; }

  T* get() const { return bits_ == 0 ? nullptr : operator->(); }
  operator T*() const { return get(); }
  T& operator*() const { return *operator->(); }
  T* operator->() const {
    T* target = at_address<T>(window_base + bits_);
    if (target == nullptr) __builtin_unreachable();  // Lets a caller test `bits_` alone.
    return target;
  }

 private:
  uint32_t bits_ = 0;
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
  T& operator[](size_t index) const { return data_.operator->()[index]; }
  std::span<T> span() const { return {data(), size_}; }

 private:
  Link<T> data_;
  uint32_t size_ = 0;
};

}  // namespace bromo
