// What the runtime needs of later layers.
#pragma once

#include <string_view>

#include "layout/metadata/method.h"
#include "threads/thread.h"

namespace bromo::runtime {

struct RuntimeHooks {
  // The tiering policy. `method_is_hot` and `loop_is_hot` return code to continue in, or 0.
  Address (*method_is_hot)(Thread& thread, Method& method);
  Address (*loop_is_hot)(Thread& thread, Method& method, Bci header);
  void (*code_was_retired)(Method& method);
  // The method's calling contexts ask for new code. The hook reaches no safepoint.
  void (*hot_calls_changed)(Method& method);

  // Returns the VM's own function for a native method of a boot class, or 0.
  Address (*find_vm_native)(const Method& method);
  // Installs the wrapper that calls `method.native_function`.
  bool (*compile_native_wrapper)(Thread& thread, Method& method);

  // Called before an OutOfMemoryError for the heap or for metadata is made. The hook may reach a
  // safepoint.
  void (*out_of_memory)(Thread& thread, std::string_view message);
  // Runs on each Java thread just before it detaches.
  void (*thread_exiting)(Thread& thread);
};

inline RuntimeHooks runtime_hooks;

}  // namespace bromo::runtime
