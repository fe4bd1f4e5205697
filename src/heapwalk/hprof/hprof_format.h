// The numbers of the HPROF format.
#pragma once

#include <cstdint>

#include "base/units.h"
#include "base/value_kind.h"

namespace bromo::heapwalk::hprof {

// A file starts with this, the rest of its version, and a zero.
inline constexpr char kMagic[] = "JAVA PROFILE 1.0.";

enum Record : uint8_t {
  kString = 1,
  kLoadClass,
  kStackFrame = 4,
  kStackTrace,
  kHeapDump = 0x0C,
  kHeapDumpSegment = 0x1C,
  kHeapDumpEnd = 0x2C
};

// What a heap dump, or a segment of one, is made of.
enum Part : uint8_t {
  kRootJniGlobal = 1,
  kRootJniLocal,
  kRootJavaFrame,
  kRootNativeStack,
  kRootStickyClass,
  kRootThreadBlock,
  kRootMonitor,
  kRootThread,
  kClassDump = 0x20,
  kInstanceDump,
  kObjectArrayDump,
  kPrimitiveArrayDump,
  kRootUnknown = 0xFF,
};

inline constexpr uint32_t kNoFrame = ~uint32_t{0};
inline constexpr int32_t kLineOfNativeMethod = -3;

// The primitive types have the numbers that ValueKind has.
inline constexpr uint8_t kReferenceType = 2;

constexpr size_t dumped_size(ValueKind kind, size_t id_bytes) {
  return kind == ValueKind::kReference ? id_bytes : size_in_bytes(kind);
}

}  // namespace bromo::heapwalk::hprof
