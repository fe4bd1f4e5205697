// The contents of a record: values and arrays of plain data, read back in the order of writing.
#pragma once

#include <cstring>
#include <span>
#include <string_view>
#include <type_traits>
#include <vector>

#include "base/check.h"
#include "base/units.h"

namespace bromo::cache {

inline constexpr size_t kRecordAlignment = 8;

class RecordWriter {
 public:
  template <typename T>
  void put(const T& value) {
    append(std::span{&value, 1});
  }

  template <typename Range>
  void put_array(const Range& elements) {
    put(static_cast<uint32_t>(std::size(elements)));
    append(std::span{std::data(elements), std::size(elements)});
  }

  std::span<const std::byte> bytes() const { return bytes_; }

 private:
  template <typename T>
  void append(std::span<T> elements) {
    static_assert(std::has_unique_object_representations_v<T>, "padding would leak old memory");
    static_assert(alignof(T) <= kRecordAlignment);
    bytes_.resize(align_up(bytes_.size(), alignof(T)));
    const std::span<const std::byte> added = std::as_bytes(elements);
    bytes_.insert(bytes_.end(), added.begin(), added.end());
  }

  std::vector<std::byte> bytes_;
};

// Owns a record whose digest was right. The spans that it returns point into that copy.
class RecordReader {
 public:
  RecordReader(std::vector<std::byte> bytes, size_t start)
      : bytes_{std::move(bytes)}, next_{start} {}

  template <typename T>
  T get() {
    return take<T>(1)[0];
  }

  template <typename T>
  std::span<T> get_array() {
    return take<T>(get<uint32_t>());
  }

  std::string_view get_text() {
    const std::span<char> text = get_array<char>();
    return {text.data(), text.size()};
  }

  bool is_at_end() const { return next_ == bytes_.size(); }

 private:
  template <typename T>
  std::span<T> take(size_t count) {
    const size_t start = align_up(next_, alignof(T));
    next_ = start + count * sizeof(T);
    BROMO_CHECK(next_ <= bytes_.size());
    return {reinterpret_cast<T*>(bytes_.data() + start), count};
  }

  std::vector<std::byte> bytes_;
  size_t next_;
};

}  // namespace bromo::cache
