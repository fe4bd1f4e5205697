// The native methods of the class library that no JDK library provides, so that the VM binds them.
// They are ordinary JNI functions, but for the few that runtime/entry_points.h declares.
#pragma once

#include <span>
#include <string_view>

#include "layout/metadata/method.h"

namespace bromo::api {

struct VmNative {
  template <typename Function>
  VmNative(std::string_view method_name, Function* implementation)
      : name{method_name}, function{address_of(implementation)} {}

  std::string_view name;  // No class here overloads its native methods.
  Address function;
};

// One table for each class, defined next to its functions:
//
//   VmNatives object_natives() {
//     static const VmNative table[] = {{"clone", JVM_Clone}, {"notify", JVM_MonitorNotify}};
//     return table;
//   }
//
// `registerNatives` does nothing unless the table has an entry for it.
using VmNatives = std::span<const VmNative>;

VmNatives object_natives();
VmNatives continuation_natives();
VmNatives unsafe_natives();
VmNatives method_handle_natives();  // For MethodHandleNatives.
VmNatives scoped_memory_natives();
VmNatives foreign_call_natives();  // For three classes of jdk.internal.foreign.abi.
VmNatives perf_natives();
VmNatives vector_support_natives();

// Returns the function for a native method of a boot class, or 0.
Address find_vm_native(const Method& method);

}  // namespace bromo::api
