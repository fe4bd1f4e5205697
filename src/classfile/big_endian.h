// Reading the numbers and tables of a class file whose bounds have been checked.
#pragma once

#include <cstdint>

namespace bromo::classfile {

inline uint16_t read_u2(const uint8_t* at) { return static_cast<uint16_t>(at[0] << 8 | at[1]); }
inline uint32_t read_u4(const uint8_t* at) {
  return uint32_t{at[0]} << 24 | uint32_t{at[1]} << 16 | uint32_t{at[2]} << 8 | at[3];
}
inline uint64_t read_u8(const uint8_t* at) { return uint64_t{read_u4(at)} << 32 | read_u4(at + 4); }
inline int16_t read_s2(const uint8_t* at) { return static_cast<int16_t>(read_u2(at)); }
inline int32_t read_s4(const uint8_t* at) { return static_cast<int32_t>(read_u4(at)); }

// How a Table decodes a row. A row type has `static Row read(const uint8_t*)` and `static
// uint32_t size_at(const uint8_t*)`.
template <typename Row>
struct RowFormat {
  static Row read(const uint8_t* at) { return Row::read(at); }
  static uint32_t size_at(const uint8_t* at) { return Row::size_at(at); }
};

template <>
struct RowFormat<uint16_t> {
  static uint16_t read(const uint8_t* at) { return read_u2(at); }
  static uint32_t size_at(const uint8_t* /*at*/) { return 2; }
};

// Consecutive rows, decoded on access.
template <typename Row>
class Table {
 public:
  class Iterator {
   public:
    Iterator(const uint8_t* at, uint32_t left) : at_{at}, left_{left} {}
    Row operator*() const { return RowFormat<Row>::read(at_); }
    Iterator& operator++() {
      at_ += RowFormat<Row>::size_at(at_);
      --left_;
      return *this;
    }
    bool operator==(const Iterator& other) const { return left_ == other.left_; }

   private:
    const uint8_t* at_;
    uint32_t left_;
  };

  Table() = default;
  Table(const uint8_t* first_row, uint32_t size) : first_row_{first_row}, size_{size} {}
  static Table at(const uint8_t* u2_count) { return {u2_count + 2, read_u2(u2_count)}; }

  uint32_t size() const { return size_; }
  bool empty() const { return size_ == 0; }
  Iterator begin() const { return {first_row_, size_}; }
  Iterator end() const { return {nullptr, 0}; }

  // Takes linear time if rows vary in size.
  Row operator[](uint32_t index) const { return RowFormat<Row>::read(skip(index)); }
  // The first byte after the table.
  const uint8_t* limit() const { return skip(size_); }

 private:
  const uint8_t* skip(uint32_t rows) const {
    const uint8_t* at = first_row_;
    for (uint32_t i = 0; i < rows; ++i) at += RowFormat<Row>::size_at(at);
    return at;
  }

  const uint8_t* first_row_ = nullptr;
  uint32_t size_ = 0;
};

}  // namespace bromo::classfile
