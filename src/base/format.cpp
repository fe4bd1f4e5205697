#define FMT_HEADER_ONLY
#define FMT_STATIC_THOUSANDS_SEPARATOR ','

#include "base/format.h"

#include <fmt/format.h>

#include "base/embedder_hooks.h"

namespace bromo {
namespace {

// NOLINTNEXTLINE(cert-dcl50-cpp): only a variadic function can make a va_list.
void print_through_embedder(std::FILE* stream, const char* pattern, ...) {
  va_list arguments;
  va_start(arguments, pattern);
  embedder_hooks.vfprintf(stream, pattern, arguments);
  va_end(arguments);
}

}  // namespace

std::string format_text(fmt::string_view pattern, fmt::format_args args) {
  return fmt::vformat(pattern, args);
}

void write_text(std::FILE* stream, std::string_view text) {
  if (embedder_hooks.vfprintf != nullptr && (stream == stdout || stream == stderr)) {
    return print_through_embedder(stream, "%.*s", static_cast<int>(text.size()), text.data());
  }
  std::fwrite(text.data(), 1, text.size(), stream);
  std::fflush(stream);
}

}  // namespace bromo
