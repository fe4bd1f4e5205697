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
    kFeatureCount,
  };
  *support = (1U << kFeatureCount) - 1;
  return 0;
}

FunctionTable make_table() {
  FunctionTable table;
  table.set(Slot::kGetVersion, +[](JNIEnv*) { return kVersion; });
  table.set(Slot::kGetOptionalSupport, get_optional_support);
  add_attribute_functions(table);
  add_deadlock_functions(table);
  add_diagnostic_functions(table);
  add_flag_functions(table);
  add_memory_functions(table);
  add_notification_functions(table);
  add_thread_info_functions(table);
  add_thread_usage_functions(table);
  return table;
}

}  // namespace

BROMO_EXPORT const void* JVM_GetManagement(jint version) {
  static const FunctionTable table = make_table();
  return version == kVersion ? &table : nullptr;
}

}  // namespace bromo::management
