// A span that only its own kind of index can subscript.
#pragma once

#include <span>

#include "base/index.h"

namespace bromo {

template <Index Key, typename T>
class IndexedSpan {
 public:
  IndexedSpan() = default;
  explicit IndexedSpan(std::span<T> elements) : elements_{elements} {}
  operator IndexedSpan<Key, const T>() const { return IndexedSpan<Key, const T>{elements_}; }

  T& operator[](Key key) const { return elements_[raw(key)]; }
  // The first key past the end.
  Key end_key() const { return static_cast<Key>(elements_.size()); }

  size_t size() const { return elements_.size(); }
  bool empty() const { return elements_.empty(); }
  auto begin() const { return elements_.begin(); }
  auto end() const { return elements_.end(); }

 private:
  std::span<T> elements_;
};

}  // namespace bromo
