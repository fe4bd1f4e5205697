#include "api/diagnostics/scale.h"

#include "base/text.h"

namespace bromo::diagnostics {
namespace {

constexpr Scale kScales[] = {{kGiB, "GB"}, {kMiB, "MB"}, {kKiB, "KB"}};
constexpr Scale kBytes{1, ""};

}  // namespace

Throws<Scale> parse_scale(Thread& thread, std::string_view text) {
  const auto is = [&](std::string_view name) { return edit_distance(text, name) == 0; };
  if (is("1") || is("B")) return kBytes;
  for (const Scale& scale : kScales) {
    if (is(scale.suffix) || is({scale.suffix, 1})) return scale;
  }
  return thread.raise(Error::kIllegalArgument, "The scale must be 1, KB, MB or GB, not '{}'.",
                      text);
}

Scale scale_for(size_t bytes) {
  for (const Scale& scale : kScales) {
    if (bytes >= scale.bytes) return scale;
  }
  return kBytes;
}

}  // namespace bromo::diagnostics
