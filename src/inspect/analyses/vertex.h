#pragma once

#include <cstdint>

namespace bromo::inspect {

// An object of a heap. Vertices are numbered without gaps, so that algorithms can keep their data
// in arrays.
enum class Vertex : uint32_t {};
// It refers to all roots, and is no object. So it also stands for "none".
inline constexpr Vertex kSuperRoot{0};

}  // namespace bromo::inspect
