#include "api/jfr/events/allocation_samples.h"

#include "runtime/threads/java_threads.h"

namespace bromo::jfr {
namespace {

constexpr size_t kLargestBatch = 64;

struct WaitingSample {
  std::shared_ptr<const ThreadIdentity> thread;
  const Class* type;
  uint64_t weight;
  Interval when;
  uint32_t frame_count;
  bool is_truncated;
};

constinit Mutex mutex;  // It comes before the store's lock.
[[clang::no_destroy]] constinit std::vector<WaitingSample> samples;
[[clang::no_destroy]] constinit std::vector<sampler::StackFrame> frames;  // Of each in turn.

void emit_batch(const MutexLock& /*lock*/) {
  if (samples.empty()) return;
  const StoreLock store;
  std::span<const sampler::StackFrame> rest = frames;
  for (const WaitingSample& sample : samples) {
    emit(store, Type::kObjectAllocationSample, sample.when,
         {{"eventThread", sample.thread.get()},
          {"stackTrace", StackTrace{rest.first(sample.frame_count), sample.is_truncated}},
          {"objectClass", sample.type},
          {"weight", sample.weight}});
    rest = rest.subspan(sample.frame_count);
  }
  samples.clear();
  frames.clear();
}

}  // namespace

void queue_allocation_sample(Thread& thread, const Class& type, uint64_t weight, Interval when) {
  if (thread.current_thread.is_null()) return;
  // A thread that is attaching has no id until its constructor has run.
  const int64_t java_id = runtime::thread_id_of(thread.current_thread);
  if (java_id == 0 || is_excluded(java_id)) return;
  sampler::Stack stack;
  if (load_relaxed(settings_of(Type::kObjectAllocationSample).has_stack_trace))
    stack.take(thread, nullptr, stack_style());
  auto identity = current_identity(thread);
  const MutexLock lock{mutex};
  samples.push_back({std::move(identity), &type, weight, when, stack.frame_count, stack.is_cut});
  frames.insert(frames.end(), stack.frames().begin(), stack.frames().end());
  if (samples.size() >= kLargestBatch) emit_batch(lock);
}

void emit_allocation_samples() { emit_batch(MutexLock{mutex}); }

}  // namespace bromo::jfr
