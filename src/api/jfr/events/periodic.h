// The events that the class library asks for from time to time, or at the ends of a chunk.
#pragma once

#include "api/jfr/store/event.h"

namespace bromo::jfr {

struct PeriodicEvent {
  Type type;
  // It may reach a safepoint. The library calls one at a time.
  void (*emit)(Thread& thread, Interval now);
};

using PeriodicEvents = std::span<const PeriodicEvent>;

PeriodicEvents class_periodic_events();
PeriodicEvents code_periodic_events();
PeriodicEvents heap_periodic_events();
PeriodicEvents thread_periodic_events();
PeriodicEvents vm_periodic_events();
// These leave the heap alone, and their thread is blocked.
PeriodicEvents system_periodic_events();
// As a recording begins, so that the first of each rate has a reading to start from.
void start_system_rates(Thread& thread);

}  // namespace bromo::jfr
