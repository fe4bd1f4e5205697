#pragma once

#include <cstdint>
#include <string>

namespace bromo::cache {

// Cached code finds a stub by its place in the code space.
struct StubLayout {
  size_t bytes;
  uint64_t digest;
};

// The first call, which `RunIdentity::of_this_run` makes, must come when the stubs exist and no
// other code does.
const StubLayout& stub_layout();

struct RunIdentity {
  static RunIdentity of_this_run();

  // A digest of all that records take for granted. Runs that differ in it share nothing.
  uint64_t key;
  // A digest of what only machine code takes for granted: the processor and the code's
  // surroundings.
  uint64_t code_key;
  // Names the file. The locator only keeps programs apart for speed: records are validated by
  // content.
  uint64_t locator;
  std::string program;
};

}  // namespace bromo::cache
