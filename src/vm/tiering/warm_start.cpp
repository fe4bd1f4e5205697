#include "vm/tiering/warm_start.h"

#include "base/os/os.h"
#include "cache/application/application_cache.h"
#include "cache/application/hot_methods.h"
#include "cache/generated/generated_classes.h"
#include "cache/loading/load_order.h"
#include "cache/loading/page_record.h"
#include "runtime/optimizer_gate.h"
#include "threads/tool_hooks.h"
#include "vm/tiering/compile_queue.h"

namespace bromo::vm {
namespace {

// Programs learn most at first, so each wait is longer than the last.
constexpr int64_t kFirstWaitNanos = 5 * os::kNanosPerSecond;
constexpr int64_t kWaitGrowth = 4;

void write_now_and_then(Thread& thread) {
  for (int64_t wait = kFirstWaitNanos; cache::is_learning(); wait *= kWaitGrowth) {
    for (const int64_t deadline = os::deadline_after(wait); os::monotonic_nanos() < deadline;) {
      const BlockedScope blocked{thread};
      thread.wakeup.park(deadline);
    }
    save_cache(thread);
  }
}

}  // namespace

Throws<void> prepare_for_first_use(Thread& thread, const Class& type) {
  cache::hurry_hot_methods(type);
  return cache::link_generator_in(thread, type);
}

cache::CachedCode try_cached_code(Thread& thread, Method& method, int32_t osr_bci) {
  if (!cache::has_cached_code(method, osr_bci)) return cache::CachedCode::kNone;
  const runtime::OptimizerGate gate{runtime::OptimizerGate::IfOpen{}};
  if (!gate.is_held() || tool_hooks.traces_calls) return cache::CachedCode::kNone;
  return cache::install_cached_code(thread, method, osr_bci, Tier::kStandard);
}

void start_cache_writer() {
  if (cache::is_learning()) start_vm_thread("Cache writer", write_now_and_then);
}

void save_cache(Thread& thread) {
  cache::keep_load_order(thread);
  cache::keep_written_pages(thread);
  cache::save_application_cache(thread);
}

}  // namespace bromo::vm
