#pragma once

#include <cstdint>
#include <string>

namespace bromo::cache {

struct RunIdentity {
  // The stubs have been generated, and no other code.
  static RunIdentity of_this_run();

  // Of all that records take for granted. Runs that differ in it share nothing.
  uint64_t key;
  // Names the file. It only keeps programs apart for speed: records are validated by content.
  uint64_t locator;
  std::string program;
};

}  // namespace bromo::cache
