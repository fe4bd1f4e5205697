#pragma once

#include <cstdint>

namespace bromo {

// Which of the library's classes an agent of the command line may count on seeing load.
enum class WatchedLoading : uint8_t {
  kNone,
  kAfterBoot,  // A Java agent starts only once the library has, and runs on it.
  kAll,
};

}  // namespace bromo
