#pragma once

#include <cstdint>
#include <cstring>
#include <string_view>

namespace bromo::inspect {

// Takes bytes from the front of untrusted input. After a read past the end, it has failed for good,
// is empty, and gives zeros; so a parser needs to ask only at the end of a record.
class ByteReader {
 public:
  explicit ByteReader(std::string_view bytes) : rest_{bytes} {}

  bool has_failed() const { return has_failed_; }
  void fail() {
    has_failed_ = true;
    rest_.remove_prefix(rest_.size());
  }

  std::string_view rest() const { return rest_; }
  bool is_at_end() const { return rest_.empty(); }

  std::string_view take(uint64_t count) {
    if (count > rest_.size()) [[unlikely]] {
      fail();
      return rest_;
    }
    const std::string_view taken{rest_.data(), count};
    rest_.remove_prefix(count);
    return taken;
  }

  // Big-endian, of one to eight bytes.
  uint64_t number(size_t bytes) {
    uint64_t value = 0;
    if (rest_.size() < sizeof value) [[unlikely]] {
      for (const char byte : take(bytes)) value = value << 8 | static_cast<uint8_t>(byte);
      return value;
    }
    std::memcpy(&value, rest_.data(), sizeof value);
    rest_.remove_prefix(bytes);
    return __builtin_bswap64(value) >> (64 - 8 * bytes);
  }
  uint8_t u1() { return number(1); }
  uint16_t u2() { return number(2); }
  uint32_t u4() { return number(4); }
  uint64_t u8() { return number(8); }

 private:
  std::string_view rest_;
  bool has_failed_ = false;
};

}  // namespace bromo::inspect
