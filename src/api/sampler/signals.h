// A thread samples itself, in a signal handler, at whatever instruction it has reached.
#pragma once

#include <ctime>
#include <map>
#include <random>

#include "api/sampler/samples.h"

namespace bromo::sampler {

// Before any of the rest. False if something else in the process handles the client's signal. The
// profiler's is SIGPROF. The recorder leaves that to other profilers, which often run beside it.
bool install_handler(Client client);

// Has a running thread take a sample for the profiler.
void interrupt_for_sample(int os_id);

// A timer of CPU time for each thread. The signals of one for the process would merge on a busy
// machine. A sample's weight is a number of intervals.
class CpuTimers : Immovable {
 public:
  CpuTimers(Client client, int64_t interval_nanos)
      : client_{client}, interval_nanos_{interval_nanos} {}
  ~CpuTimers();

  // Unless it has one. Unless `thread_id` is 0, its samples say which Java thread was running.
  void add(int os_id, int64_t thread_id = 0);
  void remove(int os_id);
  void remove_if(FunctionRef<bool(int)> has_ended);

  int64_t interval_nanos() const { return interval_nanos_; }

 private:
  Client client_;
  int64_t interval_nanos_;
  std::map<int, timer_t> timers_;
  std::mt19937_64 random_;
};

}  // namespace bromo::sampler
