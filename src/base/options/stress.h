#pragma once

#include <cstdint>

#include "base/atomic.h"
#include "base/options/options.h"

namespace bromo {

// Decides when a stress option fires: at random, from the seed, once in a mean interval.
class StressTrigger {
 public:
  constexpr explicit StressTrigger(uint32_t default_interval)
      : default_interval_{default_interval} {}

  // Counts one chance, and returns whether the event fires. Thread-safe.
  bool fires() {
    const uint32_t chosen = options().stress_interval;
    return next_random() % (chosen != 0 ? chosen : default_interval_) == 0;
  }

  uint64_t next_random() {
    uint64_t bits = (fetch_add(draws_, 1) + (options().stress_seed << 32)) * 0x9E3779B97F4A7C15;
    bits = (bits ^ (bits >> 31)) * 0xD6E8FEB86659FD93;
    return bits ^ (bits >> 32);
  }

 private:
  uint32_t default_interval_;
  uint64_t draws_ = 0;
};

}  // namespace bromo
