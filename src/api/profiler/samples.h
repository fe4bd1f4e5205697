// Stacks on their way from a signal handler, which may neither lock nor allocate, to the profile.
#pragma once

#include "base/function_ref.h"
#include "layout/metadata/method.h"
#include "target/frame_stage.h"
#include "threads/thread.h"

namespace bromo::profiler {

struct Sample {
  static constexpr uint32_t kMaxFrames = 2000;

  // Fills in the Java frames of a thread that is the caller, or is stopped.
  void take_stack(const Thread& thread, const StackRegisters* registers);
  void set_root(std::string_view name);

  uint32_t state;
  uint32_t frame_count;
  uint64_t weight;
  uint64_t unloaded_classes;  // How many there had been when it was taken.
  Address native_pc;          // 0 unless it was in C or C++.
  Link<const Class> allocated;
  bool is_cut;          // Older frames are missing.
  bool has_unloadable;  // It names a class that may be gone if others are.
  int os_id;
  char root[64];                          // The thread's name, where that matters; else empty.
  Link<const Method> frames[kMaxFrames];  // Newest first.
};

// Any thread may call these two at any time. A cleared sample, or null if all are in use.
Sample* claim_sample(uint64_t weight);
void submit_sample(Sample& sample);

// Before any is claimed.
void reserve_samples();
// Returns the weight that was lost meanwhile. One thread at a time calls it.
uint64_t drain_samples(FunctionRef<void(Sample&)> visit);

}  // namespace bromo::profiler
