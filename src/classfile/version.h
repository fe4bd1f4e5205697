// The major versions of the class file format at which a rule changed.
#pragma once

#include <cstdint>

namespace bromo::classfile {

inline constexpr uint16_t kJava1 = 45;
inline constexpr uint16_t kJava5 = 49;
inline constexpr uint16_t kJava6 = 50;
inline constexpr uint16_t kJava7 = 51;
inline constexpr uint16_t kJava8 = 52;
inline constexpr uint16_t kJava9 = 53;
inline constexpr uint16_t kJava11 = 55;
inline constexpr uint16_t kJava12 = 56;
inline constexpr uint16_t kJava16 = 60;
inline constexpr uint16_t kJava17 = 61;
inline constexpr uint16_t kNewestVersion = 69;

inline constexpr uint16_t kPreviewMinorVersion = 0xFFFF;

}  // namespace bromo::classfile
