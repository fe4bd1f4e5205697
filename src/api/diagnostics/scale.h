// The unit in which a command prints sizes.
#pragma once

#include <string>

#include "threads/thread.h"

namespace bromo::diagnostics {

struct Scale {
  size_t bytes;
  const char* suffix;  // Such as "KB". Empty for bytes.
};

// 1, B, K, KB, M, MB, G or GB, in either case.
Throws<Scale> parse_scale(Thread& thread, std::string_view text);
// The largest of those that is not above the size.
Scale scale_for(size_t bytes);

}  // namespace bromo::diagnostics
