#include "api/jdk/vm_natives.h"

#include "api/entry.h"
#include "threads/recorder_hooks.h"

namespace bromo::api {
namespace {

struct BoundClass {
  std::string_view name;
  VmNatives (*natives)();
};

constexpr BoundClass kBoundClasses[] = {
    {"java/lang/Object", object_natives},
    {"java/lang/invoke/MethodHandleNatives", method_handle_natives},
    {"jdk/internal/foreign/abi/NativeEntryPoint", foreign_call_natives},
    {"jdk/internal/foreign/abi/UpcallLinker", foreign_call_natives},
    {"jdk/internal/foreign/abi/UpcallStubs", foreign_call_natives},
    {"jdk/internal/misc/ScopedMemoryAccess", scoped_memory_natives},
    {"jdk/internal/misc/Unsafe", unsafe_natives},
    {"jdk/internal/perf/Perf", perf_natives},
    {"jdk/internal/vm/Continuation", continuation_natives},
    {"jdk/internal/vm/vector/VectorSupport", vector_support_natives},
};

// VectorSupport's `registerNatives` returns an int, which it ignores.
jint register_natives(JNIEnv* /*env*/, jclass /*type*/) { return 0; }

}  // namespace

Address find_vm_native(const Method& method) {
  if (method.holder->name->text() == "jdk/jfr/internal/JVM")
    return recorder_hooks.find_native(method);
  for (const BoundClass& bound : kBoundClasses) {
    if (bound.name != method.holder->name->text()) continue;
    for (const VmNative& native : bound.natives()) {
      if (native.name == method.name->text()) return native.function;
    }
    if (method.name->text() == "registerNatives") return address_of(register_natives);
  }
  return 0;
}

}  // namespace bromo::api
