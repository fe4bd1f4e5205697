#include "api/jfr/events/execution_samples.h"

#include "api/jfr/events/allocation_samples.h"
#include "api/jfr/events/live_threads.h"
#include "api/jfr/store/event.h"
#include "api/jfr/store/log.h"
#include "base/options/options.h"
#include "runtime/threads/java_threads.h"
#include "threads/safepoint.h"

namespace bromo::jfr {
namespace {

using sampler::Client;

constexpr const char* kRunnable = "STATE_RUNNABLE";

constinit Mutex draining_mutex;
constinit int64_t native_period_nanos = 0;

void emit_sample(const sampler::Sample& sample, Client client) {
  if (sample.thread_id == 0 || is_excluded(sample.thread_id)) return;
  const ThreadIdentity virtual_thread =
      sample.is_virtual ? identity_of_virtual_thread(sample.thread_id, sample.thread_name)
                        : ThreadIdentity{};
  const Value thread = sample.is_virtual ? &virtual_thread : thread_with_id(sample.thread_id);
  const bool has_stack = sample.stack.frame_count != 0 && !sample.is_stale();
  const Interval when = Interval::at(ticks_at(sample.nanos));
  if (client == Client::kCpuTimeSamples) {
    emit(Type::kCPUTimeSample, when,
         {{"stackTrace", has_stack ? trace_of(sample.stack) : Value{}},
          {"eventThread", thread},
          {"failed", !has_stack},
          {"samplingPeriod", sample.weight * sampling_interval(client)}});
  } else if (has_stack && !sample.is_in_native_method) {
    emit(Type::kExecutionSample, when,
         {{"sampledThread", thread}, {"stackTrace", trace_of(sample.stack)}, {"state", kRunnable}});
  }
}

bool is_in_native_method(const Thread& thread) {
  return load_acquire(thread.state) == ThreadState::kNative && load_relaxed(thread.anchor) != 0;
}

// One thread at a time, in turn. It is read where it stands: a signal would cut its system call
// short.
void sample_native_method(Thread& self) {
  constexpr size_t kMostThreadsToTry = 256;
  static constinit int64_t last_id = 0;
  const HandleScope handles{self};
  const Handle chosen =
      self.handle(next_live_thread(last_id, kMostThreadsToTry, &is_in_native_method));
  if (chosen.is_null()) return;
  const ThreadListScope list{self};
  Thread* target = runtime::thread_behind(chosen.peek());
  if (target == nullptr) return;
  const ThreadStop stop{self, *target};
  if (!is_in_native_method(*target) || is_excluded(runtime::thread_id_of(target->current_thread)))
    return;
  sampler::Stack stack;
  stack.take(*target, nullptr, stack_style());
  emit(Type::kNativeMethodSample, Interval::now(),
       {{"sampledThread", JavaThread{target->current_thread}},
        {"stackTrace", trace_of(stack)},
        {"state", kRunnable}});
}

// Samples are cheaper in batches, but must not fill their queues.
int64_t collecting_nanos() {
  constexpr int64_t kSamplesPerBatch = 256;
  constexpr int64_t kLongest = 100 * os::kNanosPerMilli;
  int64_t nanos = kLongest;
  for (const Client client : {Client::kExecutionSamples, Client::kCpuTimeSamples}) {
    if (const int64_t interval = std::min(sampling_interval(client), kLongest); interval != 0)
      nanos = std::min(nanos, interval * kSamplesPerBatch / options().processor_count);
  }
  return std::max(nanos, 20 * os::kNanosPerMilli);
}

}  // namespace

void set_sample_period(Type type, int64_t nanos) {
  collect_samples();
  store_relaxed(settings_of(type).is_enabled, nanos != 0);
  if (type == Type::kNativeMethodSample) {
    store_relaxed(native_period_nanos, nanos);
  } else {
    const MutexLock lock{draining_mutex};
    if (!set_sampling_interval(
            type == Type::kCPUTimeSample ? Client::kCpuTimeSamples : Client::kExecutionSamples,
            nanos))
      log_warning("No methods are sampled, because something else handles the signal SIGRTMAX-3.");
  }
  recorder_alarm().unpark();
}

void collect_samples() {
  emit_allocation_samples();
  const MutexLock lock{draining_mutex};
  for (const Client client : {Client::kExecutionSamples, Client::kCpuTimeSamples}) {
    const uint64_t lost = sampler::queue_of(client).drain(
        [&](const sampler::Sample& sample) { emit_sample(sample, client); });
    if (lost != 0 && client == Client::kCpuTimeSamples)
      emit(Type::kCPUTimeSamplesLost, Interval::now(), {{"lostSamples", lost}});
  }
}

int64_t sample_periodically(Thread& thread) {
  static constinit int64_t next_collecting = 0;
  static constinit int64_t next_native = 0;
  const int64_t now = os::monotonic_nanos();
  if (now >= next_collecting) {
    collect_samples();
    next_collecting = now + collecting_nanos();
  }
  const int64_t period = load_relaxed(native_period_nanos);
  if (period != 0 && (now >= next_native || next_native - now > period)) {
    sample_native_method(thread);
    next_native = os::deadline_after(period);
  }
  const bool has_timers = is_enabled(Type::kExecutionSample) || is_enabled(Type::kCPUTimeSample);
  return std::min(period != 0 ? next_native : os::kNoDeadline,
                  has_timers ? next_collecting : os::kNoDeadline);
}

}  // namespace bromo::jfr
