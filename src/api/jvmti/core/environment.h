// JVMTI environments, their capabilities, and the phase of the VM.
#pragma once

#include <jvmti.h>
#include <string>
#include <vector>

#include "base/atomic.h"
#include "base/units.h"

namespace bromo::jvmti {

// The capabilities, in the order of the bits of jvmtiCapabilities.
enum class Can : uint8_t {
  kTagObjects,
  kWatchWrites,
  kWatchReads,
  kGetBytecodes,
  kGetSynthetic,
  kGetOwnedMonitors,
  kGetContendedMonitor,
  kGetMonitorInfo,
  kPopFrame,
  kRedefine,
  kSignalThread,
  kGetSourceFile,
  kGetLineNumbers,
  kGetDebugExtension,
  kAccessLocals,
  kKeepMethodOrder,
  kStep,
  kSeeExceptions,
  kSeeFramePops,
  kSetBreakpoints,
  kSuspend,
  kRedefineAny,
  kGetOwnCpuTime,
  kGetCpuTime,
  kSeeEntries,
  kSeeExits,
  kHookAllClasses,
  kSeeCompiledMethods,
  kSeeMonitors,
  kSeeVmAllocations,
  kSeeNativeBinding,
  kSeeCollections,
  kSeeFreedObjects,
  kForceReturn,
  kGetMonitorDepths,
  kGetConstantPool,
  kSetNativePrefix,
  kRetransform,
  kRetransformAny,
  kSeeHeapExhaustion,
  kSeeThreadExhaustion,
  kStartEarly,
  kHookEarlyClasses,
  kSampleAllocations,
  kUseVirtualThreads,
  kAlways,  // For functions that need no capability.
};

constexpr uint64_t bit(Can capability) { return uint64_t{1} << raw(capability); }

// The extension events have the numbers that HotSpot gives them, just below the standard ones:
// agents enable them by number.
inline constexpr auto kUnmountEvent = static_cast<jvmtiEvent>(JVMTI_MIN_EVENT_TYPE_VAL - 3);
inline constexpr auto kMountEvent = static_cast<jvmtiEvent>(JVMTI_MIN_EVENT_TYPE_VAL - 2);
inline constexpr auto kClassUnloadEvent = static_cast<jvmtiEvent>(JVMTI_MIN_EVENT_TYPE_VAL - 1);
inline constexpr jvmtiEvent kFirstEvent = kUnmountEvent;

// A bit for each jvmtiEvent.
using EventSet = uint64_t;

constexpr EventSet bit(jvmtiEvent event) { return EventSet{1} << (event - kFirstEvent); }

// kEarlyStart is the start phase for environments that asked for it, and primordial for the others.
enum class Phase : uint8_t { kOnLoad, kPrimordial, kEarlyStart, kStart, kLive, kDead };

inline Phase current_phase = Phase::kOnLoad;

inline Phase vm_phase() { return load_acquire(current_phase); }
inline void set_vm_phase(Phase phase) { store_release(current_phase, phase); }

class TagTable;

// An environment is never freed, so a thread that posts an event needs no lock. What events depend
// on changes only inside `reconfigure`.
struct Environment : jvmtiEnv {
  static constexpr uint32_t kValid = 0x4A564D54;

  bool is_valid() const { return load_relaxed(mark) == kValid; }
  bool has(Can capability) const {
    return ((load_relaxed(capabilities) | bit(Can::kAlways)) & bit(capability)) != 0;
  }
  // Never returns kEarlyStart.
  Phase phase() const {
    const Phase phase = vm_phase();
    if (phase != Phase::kEarlyStart) return phase;
    return has(Can::kStartEarly) ? Phase::kStart : Phase::kPrimordial;
  }

  uint32_t mark = kValid;
  Environment* next = nullptr;
  uint64_t capabilities = 0;
  jvmtiEventCallbacks callbacks{};
  jvmtiExtensionEvent extension_callbacks[JVMTI_MIN_EVENT_TYPE_VAL - kFirstEvent]{};
  EventSet global_events = 0;
  const void* storage = nullptr;
  TagTable* tags = nullptr;
  std::vector<std::string> native_prefixes;
};

// Returns the oldest environment. Follow `next`, and skip the environments that are no longer
// valid.
Environment* first_environment();
// Adds `env` as the newest. `before_first` runs if there is no other.
void enlist_environment(Environment& env, void (*before_first)());

template <typename Visit>
void for_each_environment(Visit visit) {
  for (Environment* env = first_environment(); env != nullptr; env = load_acquire(env->next)) {
    if (env->is_valid()) visit(*env);
  }
}

}  // namespace bromo::jvmti
