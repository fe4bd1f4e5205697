#include "vm/tiering/code_eviction.h"

#include <algorithm>
#include <vector>

#include "base/log/log.h"
#include "base/os/os.h"
#include "code/installer.h"
#include "code/space_budget.h"
#include "heap/heap.h"
#include "layout/metadata/intrinsic.h"
#include "threads/recorder_hooks.h"
#include "threads/safepoint.h"
#include "threads/stubs.h"
#include "vm/tiering/compile_queue.h"
#include "vm/tiering/tiering.h"

namespace bromo::vm {
namespace {

constexpr size_t kCrowdedPercent = 80;
constexpr size_t kRoomyPercent = 50;
constexpr int64_t kSleepNanos = 500 * os::kNanosPerMilli;
constexpr int64_t kLongestRestNanos = 60 * os::kNanosPerSecond;

bool is_evicting = false;

size_t share_of_space(size_t percent) { return code::limit_for_compiled_code() * percent / 100; }

bool is_fuller_than(size_t percent) { return used_bytes(Space::kCode) > share_of_space(percent); }

bool is_asleep(const Method& method) {
  return load_relaxed(method.entry) == stubs.interpret &&
         (load_relaxed(method.baseline_code) != nullptr ||
          load_relaxed(method.optimized_code) != nullptr);
}

// Returns the code oldest first. Intrinsics are left out: their baseline code may compute what
// their bytecode would not.
std::vector<Code*> evictable_code() {
  std::vector<Code*> found;
  code::for_each_code([&](Code& code) {
    const Method& method = *code.method;
    if (code.state == CodeState::kInUse && !method.is_native() &&
        method.intrinsic == Intrinsic::kNone) {
      found.push_back(&code);
    }
  });
  return found;
}

void put_methods_to_sleep(Thread& thread) {
  const WorldStop stop{thread, "code eviction"};
  for (const Code* code : evictable_code()) {
    if (code->method->entry != code->start()) continue;
    code::bypass_code(*code->method);
    end_call_countdown(*code->method);
  }
}

// The methods that are spared stay asleep until they are called.
void retire_cold_code(Thread& thread) {
  const WorldStop stop{thread, "code eviction"};
  std::vector<Code*> cold = evictable_code();
  std::erase_if(cold, [](const Code* code) { return !is_asleep(*code->method); });
  size_t freed = 0;
  for (Code* code : cold) {
    if (used_bytes(Space::kCode) - freed <= share_of_space(kRoomyPercent)) break;
    freed += code->block_bytes;
    code::retire(*code);
  }
  log(LogTag::kJit, "Evicted {} bytes of cold code", freed);
}

void rest(Thread& thread, int64_t nanos) {
  const BlockedScope blocked{thread};
  thread.wakeup.park(os::deadline_after(nanos));
}

// Only a collection knows which retired code has no frames left, and so frees it.
void evict(Thread& thread) {
  static int64_t rest_nanos = 0;

  put_methods_to_sleep(thread);
  rest(thread, kSleepNanos);
  retire_cold_code(thread);
  heap::collect_old(thread, heap::Cause::kMetadataGrowth);
  // If all the code is hot, another try soon would find the same.
  const bool has_helped = !is_fuller_than(kCrowdedPercent);
  if (is_fuller_than(100)) notify_recorder(recorder_hooks.code_space_full, thread);
  rest_nanos = has_helped ? 0 : std::min(2 * rest_nanos + kSleepNanos, kLongestRestNanos);
  rest(thread, rest_nanos);
  store_release(is_evicting, false);
}

}  // namespace

bool has_room_for_code() {
  if (is_fuller_than(kCrowdedPercent) && !atomic_exchange(is_evicting, true)) {
    if (!start_vm_thread("Code Evictor", evict)) store_release(is_evicting, false);
  }
  return !is_fuller_than(100);
}

bool wake_if_asleep(Method& method) {
  if (!is_asleep(method)) return false;
  code::refresh_entry(method);
  return true;
}

}  // namespace bromo::vm
