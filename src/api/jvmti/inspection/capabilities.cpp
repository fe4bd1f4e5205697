// A capability costs nothing until it is used, so nearly all can be had at any time.

#include "api/jvmti/core/call.h"
#include "base/mutex.h"
#include "base/options/options.h"

namespace bromo::jvmti {
namespace {

constexpr uint64_t kAll = bit(Can::kAlways) - 1;
constexpr uint64_t kOnlyOnLoad = bit(Can::kStartEarly) | bit(Can::kHookEarlyClasses);
// A thread is suspended or not, whoever asked, and it samples allocations at one interval.
constexpr uint64_t kExclusive = bit(Can::kSuspend) | bit(Can::kSampleAllocations);

constinit Mutex mutex;

uint64_t bits_of(const jvmtiCapabilities& capabilities) {
  uint64_t bits = 0;
  std::memcpy(&bits, &capabilities, sizeof bits);
  return bits & kAll;
}

jvmtiCapabilities from_bits(uint64_t bits) {
  return std::bit_cast<jvmtiCapabilities>(std::array<uint64_t, 2>{bits, 0});
}

uint64_t available_to(const Environment& env) {
  uint64_t available = vm_phase() == Phase::kOnLoad ? kAll : kAll & ~kOnlyOnLoad;
  for_each_environment(
      [&](const Environment& other) { available &= ~(other.capabilities & kExclusive); });
  return available | env.capabilities;
}

jvmtiError get_potential(Environment& env, jvmtiCapabilities& result) {
  const MutexLock lock{mutex};
  result = from_bits(available_to(env));
  return JVMTI_ERROR_NONE;
}

jvmtiError get(Environment& env, jvmtiCapabilities& result) {
  result = from_bits(load_relaxed(env.capabilities));
  return JVMTI_ERROR_NONE;
}

jvmtiError add(Environment& env, const jvmtiCapabilities& capabilities) {
  const uint64_t wanted = bits_of(capabilities);
  const MutexLock lock{mutex};
  if ((wanted & ~available_to(env)) != 0) return JVMTI_ERROR_NOT_AVAILABLE;
  fetch_or(env.capabilities, wanted);
  // Later, frames would already hold stale references in the slots that this brings to life.
  if (vm_phase() == Phase::kOnLoad && (env.has(Can::kAccessLocals) || env.has(Can::kPopFrame))) {
    mutable_options().keep_named_locals = true;
  }
  return JVMTI_ERROR_NONE;
}

jvmtiError relinquish(Environment& env, const jvmtiCapabilities& capabilities) {
  const MutexLock lock{mutex};
  fetch_and(env.capabilities, ~bits_of(capabilities));
  return JVMTI_ERROR_NONE;
}

}  // namespace

void add_capability_functions(FunctionTable& table) {
  using enum During;
  offer<get_potential, kOnLoadOrLive>(table.GetPotentialCapabilities);
  offer<get, kAnyPhase>(table.GetCapabilities);
  offer<add, kOnLoadOrLive>(table.AddCapabilities);
  offer<relinquish, kOnLoadOrLive>(table.RelinquishCapabilities);
}

}  // namespace bromo::jvmti
