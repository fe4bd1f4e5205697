// The encoding of a StackMapTable's frames (JVMS 4.7.4).
#pragma once

#include "classfile/format/format_checker.h"

namespace bromo::classfile {

// The first frame type of each range.
inline constexpr uint8_t kOneStackItem = 64;
inline constexpr uint8_t kReservedFrame = 128;
inline constexpr uint8_t kOneStackItemExtended = 247;
inline constexpr uint8_t kSameExtended =
    251;  // The types just below chop locals; those above append.
inline constexpr uint8_t kFullFrame = 255;

// `reader` stands just after the frame's type.
inline uint32_t read_offset_delta(ByteReader& reader, uint8_t frame_type) {
  return frame_type < kReservedFrame ? frame_type % kOneStackItem : reader.u2();
}

}  // namespace bromo::classfile
