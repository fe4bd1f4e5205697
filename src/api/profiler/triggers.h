// What makes a sample: a thread's CPU time, the clock on the wall, or its allocations.
#pragma once

#include <memory>
#include <string>

#include "api/sampler/samples.h"

namespace bromo::profiler {

using sampler::Sample;

inline sampler::SampleQueue& sample_queue() { return queue_of(sampler::Client::kProfiler); }

// Samples are submitted for as long as one exists. There is one at a time.
class Trigger : Immovable {
 public:
  virtual ~Trigger() = default;

  // The profiler's own thread calls it again and again, this far apart.
  virtual void tick(Thread& /*thread*/) {}
  virtual int64_t tick_nanos() const;
  // Adds what a signal handler could not.
  virtual void complete(Sample& /*sample*/) {}
};

// These two use SIGPROF. Null if something else in the process handles that.
std::unique_ptr<Trigger> sample_cpu_time(int64_t interval_nanos);
std::unique_ptr<Trigger> sample_wall_time(int64_t interval_nanos);

// The weights are bytes.
std::unique_ptr<Trigger> sample_allocations();

}  // namespace bromo::profiler
