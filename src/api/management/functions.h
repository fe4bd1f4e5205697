// The table that JVM_GetManagement hands to libmanagement and libmanagement_ext. The JDK ships no
// header for it: slot order, keys and structures are what those libraries are compiled to use.
#pragma once

#include "api/entry.h"

namespace bromo::management {

using api::enter;
using api::handle_of;

enum class Slot : uint8_t {
  kGetVersion = 2,
  kGetOptionalSupport,
  kGetThreadInfo,
  kGetMemoryPools,
  kGetMemoryManagers,
  kGetMemoryPoolUsage,
  kGetPeakMemoryPoolUsage,
  kGetTotalThreadAllocatedMemory,
  kGetOneThreadAllocatedMemory,
  kGetThreadAllocatedMemory,
  kGetMemoryUsage,
  kGetLongAttribute,
  kGetBoolAttribute,
  kSetBoolAttribute,
  kGetLongAttributes,
  kFindMonitorDeadlockedThreads,
  kGetThreadCpuTime,
  kGetVmGlobalNames,
  kGetVmGlobals,
  kGetInternalThreadTimes,
  kResetStatistic,
  kSetPoolSensor,
  kSetPoolThreshold,
  kGetPoolCollectionUsage,
  kGetGcExtAttributeInfo,
  kGetLastGcStat,
  kGetThreadCpuTimeWithKind,
  kGetThreadCpuTimesWithKind,
  kDumpHeap,
  kFindDeadlockedThreads,
  kSetVmGlobal,
  kDumpThreads = 34,
  kSetGcNotificationEnabled,
  kGetDiagnosticCommands,
  kGetDiagnosticCommandInfo,
  kGetDiagnosticCommandArgumentsInfo,
  kExecuteDiagnosticCommand,
  kSetDiagnosticFrameworkNotificationEnabled,
  kCount,
};

class FunctionTable {
 public:
  template <typename Result, typename... Args>
  void set(Slot slot, Result (*function)(JNIEnv*, Args...)) {
    slots_[raw(slot)] = address_of(function);
  }

 private:
  Address slots_[raw(Slot::kCount)] = {};
};

void add_attribute_functions(FunctionTable& table);
void add_deadlock_functions(FunctionTable& table);
void add_diagnostic_functions(FunctionTable& table);
void add_flag_functions(FunctionTable& table);
void add_memory_functions(FunctionTable& table);
void add_notification_functions(FunctionTable& table);
void add_thread_info_functions(FunctionTable& table);
void add_thread_usage_functions(FunctionTable& table);

// A monotonic time as the management interface gives it.
int64_t millis_since_start(int64_t nanos);

}  // namespace bromo::management
