// Writing the VM's own events. Nothing here reaches a safepoint. Each function first checks that
// the event is enabled and long enough, so a caller need do that only to spare itself work.
#pragma once

#include "api/jfr/store/constants.h"
#include "api/jfr/store/settings.h"

namespace bromo::jfr {

struct Interval {
  static Interval at(int64_t ticks) { return {ticks, ticks}; }
  static Interval now() { return at(ticks_now()); }
  // These two take monotonic times. A start of 0 is not known, and makes an empty interval.
  static Interval between(int64_t start, int64_t end) {
    return {ticks_at(start == 0 ? end : start), ticks_at(end)};
  }
  static Interval since(int64_t start) { return between(start, os::monotonic_nanos()); }

  int64_t duration() const { return end - start; }

  int64_t start;
  int64_t end;
};

// With the running thread and its stack, unless `fields` has others or the thread is excluded.
void emit(Thread& thread, Type type, Interval interval, Fields fields);
// With neither.
void emit(Type type, Interval interval, Fields fields);
// The same for a caller whose fields have keys.
void emit(const StoreLock& lock, Type type, Interval interval, Fields fields, Fields more = {});

sampler::StackStyle stack_style();
inline StackTrace trace_of(const sampler::Stack& stack) { return {stack.frames(), stack.is_cut}; }

}  // namespace bromo::jfr
