#define FMT_HEADER_ONLY
#define FMT_STATIC_THOUSANDS_SEPARATOR ','

#include "base/format.h"

#include <fmt/format.h>

namespace bromo {

std::string format_text(fmt::string_view pattern, fmt::format_args args) {
  return fmt::vformat(pattern, args);
}

void write_text(std::FILE* stream, std::string_view text) {
  std::fwrite(text.data(), 1, text.size(), stream);
  std::fflush(stream);
}

}  // namespace bromo
