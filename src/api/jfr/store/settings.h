// What the recordings ask for, as the class library has summed it up, and the recorder's clocks.
#pragma once

#include "api/jfr/store/types.h"
#include "base/atomic.h"
#include "base/os/os.h"
#include "base/units.h"

namespace bromo::jfr {

// A tick is a nanosecond, counted from the VM's start so that it takes few bytes.
inline int64_t ticks_at(int64_t monotonic_nanos) { return monotonic_nanos - os::start_nanos(); }
inline int64_t ticks_now() { return os::nanos_since_start(); }

// Lets events pass at an even rate, after a first burst. Any thread may use it.
class Throttle {
 public:
  constexpr Throttle() = default;
  constexpr Throttle(int64_t gap_ticks, int64_t burst) : gap_ticks_{gap_ticks}, burst_{burst} {}

  // A negative count lets all pass.
  void set_rate(int64_t count, int64_t period_millis);
  bool admits(int64_t now);

 private:
  static constexpr int64_t kClosed = INT64_MAX;

  int64_t gap_ticks_ = 0;
  int64_t burst_ = 1;
  int64_t paid_until_ = INT64_MIN;
};

struct EventSettings {
  bool is_enabled = false;
  bool has_stack_trace = false;
  int64_t threshold_ticks = 0;
  int64_t level = 0;
  uint64_t switch_count = 0;  // How often it has been turned on or off.
  Throttle throttle;
};

struct Settings {
  EventSettings events[kTypeCount];

  size_t memory_bytes = 10 * kMiB;  // Of events that wait in memory.
  size_t thread_buffer_bytes = 8 * kKiB;
  size_t max_chunk_bytes = 12 * kMiB;
  uint32_t stack_depth = 64;
  uint32_t old_object_count = 256;
  bool retransforms = true;
};

// Each field is read and written atomically.
extern constinit Settings settings;

inline EventSettings& settings_of(Type type) { return settings.events[raw(type)]; }
inline bool is_enabled(Type type) { return load_relaxed(settings_of(type).is_enabled); }

inline bool is_wanted(Type type, int64_t duration_ticks) {
  return is_enabled(type) && duration_ticks >= load_relaxed(settings_of(type).threshold_ticks);
}

}  // namespace bromo::jfr
