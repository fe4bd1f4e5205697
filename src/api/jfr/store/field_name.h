// The name of a field of an event or a constant, as a number that is quick to compare.
#pragma once

#include <cstdint>
#include <string_view>

namespace bromo::jfr {

class FieldName {
 public:
  consteval FieldName(const char* literal) : FieldName{std::string_view{literal}} {}
  // FNV-1a. A type has a few dozen fields at most, so their 64 bits differ.
  constexpr explicit FieldName(std::string_view text) {
    for (const char each : text) bits_ = (bits_ ^ static_cast<uint8_t>(each)) * 0x100000001B3;
  }

  constexpr bool operator==(const FieldName&) const = default;

 private:
  uint64_t bits_ = 0xCBF29CE484222325;
};

}  // namespace bromo::jfr
