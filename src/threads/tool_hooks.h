// Where the VM tells debuggers and agents what it is doing.
//
// api/jvmti fills an entry while some agent wants it, and it is null otherwise. Unless a comment
// says otherwise, the thread is running, has no exception pending, and holds no lock of the VM; the
// hook may run any Java code, and leaves no exception.
#pragma once

#include "base/atomic.h"
#include "layout/code/code.h"
#include "layout/frames/frame.h"
#include "threads/thread.h"

namespace bromo {

namespace runtime {
class FrameValues;
}

// A class file on its way to being defined.
struct ClassFileChange {
  Loader* loader;
  std::string_view name;  // Empty if the caller expects none in particular.
  Handle protection_domain;
  std::span<const uint8_t> bytes;

  // The hook leaves these empty unless it has bytes to return.
  std::vector<uint8_t> new_bytes;
  std::vector<uint8_t> untransformed;  // As in ClassVersion.
};

enum class MonitorEvent : uint8_t { kContended, kEntered, kWait, kWaited };

// The notifications of java.lang.VirtualThread. The first and last of each pair of a mount or an
// unmount bracket the time in which the stack is neither the carrier's nor the virtual thread's.
enum class VirtualThreadStep : uint8_t {
  kStart,
  kEnd,
  kMounting,
  kMounted,
  kUnmounting,
  kUnmounted,
  kDisableSuspend,
  kEnableSuspend
};

struct ToolHooks {
  // --- Classes
  void (*class_file_loading)(Thread& thread, ClassFileChange& change);
  void (*class_loaded)(Thread& thread, Class& type, bool was_transformed);
  void (*class_prepared)(Thread& thread, Class& type);
  // Called before the collector frees a class that is not an array. The hook reaches no safepoint.
  void (*class_unloading)(const Class& type);

  // --- Native methods. Only the first may reach a safepoint.
  void (*native_binding)(Thread& thread, Method& method, Address& function);
  Address (*find_in_agents)(const char* symbol);
  // Returns the wrapper's name for a native method that an agent has wrapped, and else the method's
  // own name.
  std::string_view (*unprefixed_name)(const Method& method);
  // Returns the native method that `wrapper` wraps, or null.
  Method* (*wrapped_native)(const Method& wrapper);

  // --- Threads and monitors
  void (*thread_started)(Thread& thread);
  void (*thread_ending)(Thread& thread);
  // The thread's last event: its Java thread is no longer alive. The hook reaches no safepoint.
  void (*thread_ended)(Thread& thread);
  void (*virtual_thread)(Thread& thread, Handle virtual_thread, VirtualThreadStep step);
  // The frames of the innermost continuation are about to leave the stack. No safepoint.
  void (*continuation_yielding)(Thread& thread);
  // `detail` is the timeout for kWait, and whether the wait timed out for kWaited.
  void (*monitor)(Thread& thread, MonitorEvent event, Handle object, int64_t detail);
  // Serves tool requests for `handle_tool_requests`. The hook keeps a pending exception, unless
  // `may_throw`.
  void (*tool_request)(Thread& thread, bool may_throw);

  // --- Execution. The newest frame is a template frame or a native method's, and what
  // ThreadRecord::traced_events or Method::probes asks for has come about.
  // It may throw. The result is 0, or Stubs::resume, having set the thread's `resumption`.
  Address (*instruction)(Thread& thread);
  void (*method_entered)(Thread& thread);
  // Not called from the interpreter, where a return is one more instruction. A reference result is
  // in a slot or a handle, and `result` has the address of that; any other result is passed by
  // value.
  void (*method_returning)(Thread& thread, uint64_t result);
  // Whether the newest frame has to stay in the interpreter. The hook reaches no safepoint.
  bool (*holds_frame)(Thread& thread);
  // Applies a debugger's changes to a frame that is being deoptimized. No safepoint.
  void (*rebuilding_frame)(Thread& thread, runtime::FrameValues& values);
  // `value` is the new value, and null for a read.
  void (*jni_field_access)(Thread& thread, Field& field, Handle object, const void* value);

  // --- Exceptions. The first is called for every throw, the others while the thread is observed.
  void (*exception_thrown)(Thread& thread, Handle exception);
  // The newest frame, an interpreted one, is about to catch or pass on an exception. A non-null
  // result overrides where the thread continues.
  const Resumption* (*exception_in_frame)(Thread& thread, Handle exception, bool is_caught);
  // A native method's frame is about to pass an exception on.
  void (*exception_leaving_native)(Thread& thread);
  void (*out_of_memory)(Thread& thread, std::string_view message);

  // --- The heap and code. None of these reaches a safepoint.
  // Called for each object that is not allocated inline. Only the object's header is set yet.
  void (*object_allocated)(const NoSafepoint& scope, Ref object, size_t bytes);
  // The two collection hooks are called with the world stopped.
  void (*collection_started)();
  void (*collection_finished)();
  void (*code_installed)(const Code& code);
  void (*code_freed)(const Code& code);

  // Whether baseline code calls `method_entered` and `method_returning`. Nothing is optimized then.
  bool traces_calls;
};

extern ToolHooks tool_hooks;

template <typename... Parameters, typename... Arguments>
void notify_tools(void (*const& hook)(Parameters...), Arguments&&... arguments) {
  if (auto* const function = load_acquire(hook)) [[unlikely]] {
    function(std::forward<Arguments>(arguments)...);
  }
}

}  // namespace bromo
