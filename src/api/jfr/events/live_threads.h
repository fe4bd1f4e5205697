// The platform threads that are alive, and their timers for samples.
#pragma once

#include "api/jfr/store/values.h"
#include "api/sampler/samples.h"

namespace bromo::jfr {

// Nothing here reaches a safepoint but this one, which finds those that started earlier.
void follow_live_threads(Thread& thread);
void add_live_thread(Thread& thread);
void remove_live_thread(Thread& thread);

// A Java thread that is alive, or that the epoch has.
Value thread_with_id(int64_t java_id);

// The next java.lang.Thread after that id, in a circle, for which `is_wanted` holds. It looks at no
// more than `most`, and leaves the id of the last in `java_id`.
Ref next_live_thread(int64_t& java_id, size_t most, FunctionRef<bool(const Thread&)> is_wanted);

struct CpuUse {
  int64_t user_nanos = 0;
  int64_t total_nanos = 0;
  int64_t at_nanos = 0;
};
struct LiveThread {
  Ref* object;  // A root.
  int os_id;
  CpuUse reported;
};
// The same way, for one thread at a time, so that the caller can poll in between. False at the end.
bool visit_next_live_thread(int64_t& java_id, FunctionRef<void(LiveThread&)> visit);

// 0 turns the client's samples off. False if its signal is taken.
bool set_sampling_interval(sampler::Client client, int64_t nanos);
int64_t sampling_interval(sampler::Client client);

}  // namespace bromo::jfr
