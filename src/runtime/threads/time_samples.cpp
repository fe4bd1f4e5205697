#include "runtime/threads/time_samples.h"

#include "layout/code/code.h"
#include "layout/frames/frame.h"
#include "layout/metadata/address_space.h"
#include "threads/lock_reservations.h"
#include "threads/safepoint.h"

namespace bromo::runtime {

namespace {

// As a poll word this stops generated code, as a watermark would. It is not kPollArmed, so long
// operations in C++ do not give way. Every poll's slow path works out the poll word anew.
constexpr Address kSampleDue = kPollArmed + 1;

}  // namespace

SampledThreads request_time_samples(Thread& clock) {
  const ThreadListScope list{clock};
  SampledThreads threads;
  for (Thread* thread = first_thread(); thread != nullptr; thread = thread->next) {
    ++threads.listed;
    if (load_relaxed(thread->state) != ThreadState::kRunning ||
        load_relaxed(thread->current_thread).is_null()) {
      continue;
    }
    const Address word = load_relaxed(thread->poll_word);
    if (word != kPollArmed) compare_and_set(thread->poll_word, word, kSampleDue);
    ++threads.running;
  }
  return threads;
}

// At a return the sample goes to the caller, which is the code that could inline the call.
void take_time_sample(Thread& thread) {
  if (load_relaxed(thread.poll_word) != kSampleDue) return;
  start_reserving_locks(thread);
  Code* code = code_at(at_address<FrameLink>(thread.anchor)->return_pc);
  if (code == nullptr || code->kind != CodeKind::kOptimized) return;
  const uint16_t samples = load_relaxed(code->time_samples);
  if (samples < UINT16_MAX) store_relaxed(code->time_samples, static_cast<uint16_t>(samples + 1));
}

}  // namespace bromo::runtime
