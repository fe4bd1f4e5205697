// The web pages that the profiler and the inspector write. Each is one self-contained file.
#pragma once

#include <string>
#include <string_view>

namespace bromo::pages {

// cmake/pages.cmake makes these from the files in this folder. A page's script gives the type of
// its data.
extern const char kProfile[];
extern const char kReport[];
extern const char kRecording[];

// Puts JSON where the page says @DATA@, in a script element that nothing in the JSON can end.
std::string fill(std::string_view page, std::string_view json);

}  // namespace bromo::pages
