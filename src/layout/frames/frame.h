// The layouts of frames. Each starts, at its frame pointer, with the caller's frame pointer and
// then the return address. Stacks grow downwards.
#pragma once

#include "layout/metadata/method.h"
#include "target/register_limits.h"

namespace bromo {

inline constexpr uint32_t kSlotBytes = 8;

struct FrameLink {
  Address caller_fp;
  Address return_pc;
};

// What a native frame has in place of a position. The frame that enters a continuation always has a
// lock mark.
enum class NativeRole : uint32_t {
  kOrdinary,
  kSuspends,
  kEntersContinuation,
  kEntersVirtualThread
};

// Just below the frame pointer of an interpreted, baseline or native frame.
//
// In an interpreted or baseline frame, slots follow downwards: the locals, then the operand stack.
// An int, float or reference is a slot's low half. A long or double is the whole first slot of its
// two.
struct TemplateFrame {
  // In `position` while a Java callee runs: the invoke's arguments are then no longer the frame's.
  static constexpr uint32_t kCalling = 0x8000'0000;

  // The operand stack's depth. Valid only for the stubs that resume a frame.
  uint32_t resume_depth;
  // The lock stack's size in bytes when the method was entered. Valid in a method that is
  // synchronized, and, from its first monitorenter, in any other; `kNoLocks` before that.
  uint32_t lock_mark;
  static constexpr uint32_t kNoLocks = ~uint32_t{0};
  // The link to the current instruction, stored before anything that can walk the stack. Its
  // operands are then still in their slots.
  uint32_t position;
  Link<Method> method;

  static TemplateFrame& at(Address fp) { return at_address<TemplateFrame>(fp)[-1]; }

  static constexpr int32_t slot_offset(uint32_t slot) {
    return -static_cast<int32_t>(sizeof(TemplateFrame) + (slot + 1) * kSlotBytes);
  }

  // The stack pointer of the frame at `fp` while it has so many slots.
  static constexpr Address stack_pointer(Address fp, uint32_t slot_count) {
    static_assert(kFrameAlignment == kSlotBytes, "a template frame grows by single slots");
    return fp + slot_offset(slot_count) + kSlotBytes;
  }

  Bci bci() const { return Bci{(position & ~kCalling) - method->bytecode.bits()}; }
  bool is_calling() const { return (position & kCalling) != 0; }
};

// Just below the TemplateFrame of the native frame that enters a continuation.
struct alignas(kSlotBytes) ContinuationEntry {
  static constexpr uint32_t kFrameBytes = sizeof(TemplateFrame) + kSlotBytes;

  // While this is not null, the frame's callee is not the continuation's oldest frame: the chunk
  // has the frames that lie between the two (frozen_stack.h).
  Ref chunk;

  static constexpr Address end_of_frames(Address fp) { return fp - kFrameBytes; }
  static ContinuationEntry& at(Address fp) {
    return *at_address<ContinuationEntry>(end_of_frames(fp));
  }
};

// Just below the frame pointer of an exit frame, through which generated code calls the runtime.
// Registers are indexed by their hardware numbers, and are reloaded from here on the way back.
struct SavedRegisters {
  uint64_t general[kRegisterCount];
  uint64_t floating[kFloatRegisterCount];

  uint64_t& operator[](Register reg) { return general[raw(reg)]; }

  static SavedRegisters& at(Address fp) { return at_address<SavedRegisters>(fp)[-1]; }
};

// Just below the frame pointer of an entry frame, through which C++ calls Java.
struct EntryFrame {
  Address outer_anchor;

  static EntryFrame& at(Address fp) { return at_address<EntryFrame>(fp)[-1]; }
};

// How the runtime continues a thread in a frame other than its caller's. The stub clears the
// anchor, sets the stack and frame pointers, copies `image_bytes` from `image` to the stack
// pointer, puts `value` in the result register, and jumps to `pc`. It works in that order, so the
// image never lies below the stack pointer, where a signal handler could overwrite it.
struct Resumption {
  Address sp;
  Address fp;
  Address pc;
  uint64_t value;
  const void* image;
  uint64_t image_bytes;
};

}  // namespace bromo
