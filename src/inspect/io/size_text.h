#pragma once

#include "base/format.h"
#include "base/units.h"

namespace bromo::inspect {

// "39.6 MB".
inline std::string size_text(size_t bytes) {
  const auto in = [&](size_t unit) {
    return static_cast<double>(bytes) / static_cast<double>(unit);
  };
  if (bytes < kKiB) return format("{} B", bytes);
  if (bytes < kMiB) return format("{:.1f} KB", in(kKiB));
  return bytes < kGiB ? format("{:.1f} MB", in(kMiB)) : format("{:.2f} GB", in(kGiB));
}

inline double percent_of(size_t part, size_t whole) {
  return 100.0 * static_cast<double>(part) / static_cast<double>(whole);
}

}  // namespace bromo::inspect
