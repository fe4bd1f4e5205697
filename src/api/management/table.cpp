// Assembles the management table, and says which optional parts the VM has.
#include "api/management/functions.h"

namespace bromo::management {
namespace {

constexpr jint kVersion = 0x20040000;

jint get_optional_support(JNIEnv* /*env*/, uint32_t* support) {
  enum Feature : uint8_t {
    kLowMemoryDetection,
    kCompilationTime,
    kContentionMonitoring,
    kOwnCpuTime,
    kOthersCpuTime,
    kMonitorUsage,
    kSynchronizerUsage,
    kAllocatedMemory,
    kDiagnosticCommands,
  };
  *support = (1U << kDiagnosticCommands) - 1;  // All before that one.
  return 0;
}

jlong refuse(JNIEnv* env, const char* feature) {
  return enter(env, [&](Thread& thread) -> Throws<jlong> {
    return thread.raise(Error::kUnsupportedOperation, "Bromo does not implement {}", feature);
  });
}

// These ignore their arguments, and zero serves as any result.
void add_refusals(FunctionTable& table) {
  table.set(Slot::kDumpHeap, +[](JNIEnv* env) { return refuse(env, "heap dumps"); });
  for (const Slot slot : {Slot::kGetDiagnosticCommands, Slot::kGetDiagnosticCommandInfo,
                          Slot::kGetDiagnosticCommandArgumentsInfo, Slot::kExecuteDiagnosticCommand,
                          Slot::kSetDiagnosticFrameworkNotificationEnabled}) {
    table.set(slot, +[](JNIEnv* env) { return refuse(env, "diagnostic commands"); });
  }
}

FunctionTable make_table() {
  FunctionTable table;
  table.set(Slot::kGetVersion, +[](JNIEnv*) { return kVersion; });
  table.set(Slot::kGetOptionalSupport, get_optional_support);
  add_attribute_functions(table);
  add_deadlock_functions(table);
  add_flag_functions(table);
  add_memory_functions(table);
  add_notification_functions(table);
  add_thread_info_functions(table);
  add_thread_usage_functions(table);
  add_refusals(table);
  return table;
}

}  // namespace

BROMO_EXPORT const void* JVM_GetManagement(jint version) {
  static const FunctionTable table = make_table();
  return version == kVersion ? &table : nullptr;
}

}  // namespace bromo::management
