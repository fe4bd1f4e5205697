// The walk behind every kind of sample, and behind the stack trace of every recorded event.
#pragma once

#include <optional>

#include "layout/frames/cautious_walker.h"
#include "threads/thread.h"

namespace bromo::sampler {

// With `registers`, a signal has interrupted `thread`, which is the caller. Without, the caller is
// running, and is that thread or has stopped it. False if the older frames are missing.
bool walk_stack(const Thread& thread, const StackRegisters* registers,
                FunctionRef<bool(const Activation&)> visit);

// A number that stands for the caller's newest `frame_count` Java frames, and is far quicker to
// find than they are. It holds until the next pause, after which code may be freed. The caller is
// in a native method. Nothing if C++ or a continuation lies between its frames.
std::optional<uint64_t> fingerprint_own_stack(const Thread& thread, uint32_t frame_count);

// Numbered as readers of recordings expect.
enum class FrameTier : uint16_t { kInterpreted, kCompiled, kInlined, kNative };

struct StackFrame {
  Link<Method> method;
  uint16_t bci;
  FrameTier tier;
};

struct StackStyle {
  uint32_t max_frames;
  bool keeps_hidden_frames;
  bool keeps_carrier_frames;  // Those below a virtual thread's.
};

using MethodTest = std::optional<FunctionRef<bool(const Method&)>>;

struct SkippedFrames {
  int32_t newest = 0;
  MethodTest others;
};

// It keeps no class alive.
struct Stack {
  static constexpr uint32_t kCapacity = 2048;

  // Clearing `storage` would cost more than most walks do.
  Stack() {}  // NOLINT(modernize-use-equals-default)

  // As `walk_stack`.
  void take(const Thread& thread, const StackRegisters* registers, StackStyle style,
            SkippedFrames skipped = {});

  std::span<const StackFrame> frames() const { return {storage, frame_count}; }

  uint32_t frame_count = 0;
  bool is_cut = false;  // Older frames are missing.

  union {
    StackFrame storage[kCapacity];  // Newest first.
  };
};

}  // namespace bromo::sampler
