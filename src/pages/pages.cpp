#include "pages/pages.h"

namespace bromo::pages {

// JSON has a "<" only inside strings, where the escape means the same.
std::string fill(std::string_view page, std::string_view json) {
  constexpr std::string_view kPlace = "@DATA@";
  const size_t place = page.find(kPlace);
  std::string filled{page.substr(0, place)};
  for (const char byte : json) filled += byte == '<' ? "\\u003c" : std::string_view{&byte, 1};
  filled += page.substr(place + kPlace.size());
  return filled;
}

}  // namespace bromo::pages
