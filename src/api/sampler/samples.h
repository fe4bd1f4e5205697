// Stacks on their way from a signal handler, which may neither lock nor allocate, to a client.
#pragma once

#include "api/sampler/stack_walk.h"

namespace bromo::sampler {

// Each has its own timers and its own queue.
enum class Client : uint8_t { kProfiler, kExecutionSamples, kCpuTimeSamples };
inline constexpr size_t kClientCount = 3;

struct Sample {
  void take_stack(const Thread& thread, const StackRegisters* registers, StackStyle style);
  void set_thread_name(std::string_view name);
  // Whether a class that it names may have been freed. The caller is running.
  bool is_stale() const;

  uint32_t state;
  int os_id;
  uint64_t weight;
  int64_t nanos;  // These two are as of when it was taken.
  uint64_t unloaded_classes;
  Address native_pc;  // 0 unless it was in C or C++.
  Link<const Class> allocated;
  int64_t thread_id;    // As its timer was told, or else a virtual thread's own.
  bool has_unloadable;  // Its stack names a class that may be gone if others are.
  bool is_virtual;
  bool is_in_native_method;
  char thread_name[256];  // Where that matters; else empty. It may be cut.
  Stack stack;
};

class SampleQueue : Immovable {
 public:
  constexpr SampleQueue() = default;

  // Samples are taken between these two. Opening drops any that are left.
  void open(StackStyle style);
  void close() { store_release(is_open_, false); }

  // Any thread may call these two at any time. A cleared sample, or null if all are in use.
  Sample* claim(uint64_t weight);
  static void submit(Sample& sample);

  // Returns the weight that was lost meanwhile. One thread at a time calls it.
  uint64_t drain(FunctionRef<void(Sample&)> visit);

  StackStyle style() const { return style_; }

 private:
  // The lowest free sample is taken, so only as many are ever touched as wait at one time.
  Sample* pool_ = nullptr;
  uint32_t used_limit_ = 0;
  uint64_t lost_weight_ = 0;
  StackStyle style_{};
  bool is_open_ = false;
};

// They last for ever, because a signal may still be on its way when sampling ends.
SampleQueue& queue_of(Client client);

}  // namespace bromo::sampler
