// Running a test's body on several threads at once.
#pragma once

#include <thread>
#include <vector>

#include "base/function_ref.h"
#include "threads/thread.h"

namespace bromo {

inline constexpr uint32_t kRacerCount = 3;

// Each racer is attached, and gets its number. The caller is attached too.
inline void race(FunctionRef<void(Thread&, uint32_t)> body) {
  const BlockedScope blocked{*Thread::current()};
  std::vector<std::jthread> racers;
  racers.reserve(kRacerCount);
  for (uint32_t number = 0; number < kRacerCount; ++number) {
    racers.emplace_back([=] {
      Thread& thread = Thread::attach();
      body(thread, number);
      thread.detach();
    });
  }
}

}  // namespace bromo
