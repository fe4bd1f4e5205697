// How a flight recording writes numbers and strings, and frames its events.
#pragma once

#include <optional>
#include <string>

#include "inspect/io/byte_reader.h"

namespace bromo::inspect::jfr {

// Seven bits to a byte, lowest first; a ninth byte has eight.
inline uint64_t take_integer(ByteReader& in) {
  uint64_t value = 0;
  for (int shift = 0; shift < 56; shift += 7) {
    const uint64_t byte = in.u1();
    value |= (byte & 0x7F) << shift;
    if (byte < 0x80) return value;
  }
  return value | uint64_t{in.u1()} << 56;
}

// Of things that take a byte or more each, so that no damage makes a loop long.
inline uint64_t take_count(ByteReader& in) {
  const uint64_t count = take_integer(in);
  if (count > in.rest().size()) in.fail();
  return in.has_failed() ? 0 : count;
}

enum class StringEncoding : uint8_t { kNull, kEmpty, kConstant, kUtf8, kUtf16, kLatin1 };

void skip_string(ByteReader& in);
// In standard or modified UTF-8. Empty for null, and for the key of a constant.
std::string take_string(ByteReader& in);

enum class TypeId : uint64_t {};
inline constexpr TypeId kMetadataEvent{0};
inline constexpr TypeId kCheckpointEvent{1};  // It holds constants.

struct FramedEvent {
  TypeId type;
  std::string_view fields;
};

// Takes nothing, and gives nothing, unless a whole event comes next.
std::optional<FramedEvent> take_event(std::string_view& events);

}  // namespace bromo::inspect::jfr
