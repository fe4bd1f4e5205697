// A method's countdowns bring it to the policy. They are reset on every visit, so a method whose
// optimized code is lost for any reason comes back by itself.
#include "vm/tiering/tiering.h"

#include <algorithm>
#include <utility>

#include "base/log/log.h"
#include "base/options/options.h"
#include "base/options/stress.h"
#include "base/os/os.h"
#include "baseline/baseline.h"
#include "code/installer.h"
#include "codegen/intrinsics/intrinsics.h"
#include "codegen/stub_generator.h"
#include "layout/frames/frame_walker.h"
#include "linker/tables/boot_members.h"
#include "runtime/call_contexts.h"
#include "runtime/entry_points.h"
#include "threads/lock_reservations.h"
#include "threads/safepoint.h"
#include "vm/tiering/code_eviction.h"
#include "vm/tiering/compile_queue.h"
#include "vm/tiering/forerunner.h"
#include "vm/tiering/warm_start.h"

namespace bromo::vm {
namespace {

using cache::CachedCode;

struct Thresholds {
  int32_t calls;
  int32_t iterations;
};

// How long baseline code profiles before the optimizer is asked.
constexpr Thresholds kProfiling{2'000, 20'000};
// How soon the policy looks for cached code again. Each later wait is twice as long.
constexpr Thresholds kFirstRetry{50, 1'000};
// How often a method that waits for the optimizer comes back to the policy.
constexpr Thresholds kWaiting{1'000, 2'000};
// How long a method runs after a deoptimization, so that its profile learns of the new path.
constexpr Thresholds kRelearning{300, 3'000};
// Under -Xcomp the first few waits are only some calls long.
constexpr int32_t kEagerRecompilations = 5;
constexpr Thresholds kNever{INT32_MAX, INT32_MAX};
// Optimized code drops the locals that it will not read again, and programs rely on such locals in
// code that runs once. HotSpot's interpreter keeps them for this long, so no loop is replaced
// sooner.
constexpr Thresholds kKeepingLocals{200, 60'000};
// Once a loop has optimized code, the next activation should not stay long outside it.
constexpr int32_t kIterationsBeforeOsrEntry = 100;

Thresholds scaled(Thresholds thresholds) {
  const auto scale = [](int32_t count) {
    return static_cast<int32_t>(std::min<double>(count * options().threshold_scaling, INT32_MAX));
  };
  return {scale(thresholds.calls), scale(thresholds.iterations)};
}

bool compiles_first() { return options().mode == ExecutionMode::kCompileFirst; }
bool waits_for_optimizer() { return compiles_first() || !options().background_compilation; }

void reset_countdowns(int32_t& countdown, uint32_t* granted, int32_t count) {
  const auto old = static_cast<uint32_t>(atomic_exchange(countdown, count));
  if (granted != nullptr) fetch_add(*granted, static_cast<uint32_t>(count) - old);
}

void wind_up_calls(Method& method, int32_t count) {
  reset_countdowns(method.call_countdown, method.profile ? &method.profile->calls_granted : nullptr,
                   count);
}

void wind_up_loops(Method& method, int32_t count) {
  reset_countdowns(method.loop_countdown, method.profile ? &method.profile->loops_granted : nullptr,
                   count);
}

void reset_countdowns(Method& method, Thresholds thresholds) {
  wind_up_calls(method, thresholds.calls);
  wind_up_loops(method, thresholds.iterations);
}

bool may_optimize(const Method& method) {
  const Options& settings = options();
  return settings.use_optimizer && !load_relaxed(method.is_unoptimizable) &&
         (settings.optimize_only.empty() || method.matches(settings.optimize_only));
}

Address baseline_entry(const Method& method, Bci bci) {
  const Code* code = load_acquire(method.baseline_code);
  return code == nullptr ? 0 : code->jump_target(bci);
}

void compile_baseline(Thread& thread, Method& method) {
  const Code* code = baseline::compile(thread, method);
  if (code != nullptr && log_enabled(LogTag::kJit)) {
    log(LogTag::kJit, "{}: {} bytes", code->display_name(), code->instructions.size());
  }
}

// Gives the method baseline code if it has none. Returns true if the optimizer's turn has come
// instead.
bool advance(Thread& thread, Method& method) {
  if (options().mode == ExecutionMode::kInterpretOnly) {
    reset_countdowns(method, kNever);
    return false;
  }
  if (wake_if_asleep(method) || !has_room_for_code()) {
    reset_countdowns(method, kWaiting);
    return false;
  }
  if (load_acquire(method.baseline_code) == nullptr) {
    ensure_profile(method);
    compile_baseline(thread, method);
    reset_countdowns(method, scaled(kProfiling));
    if (!compiles_first() && !runtime::has_hot_calls(method)) return false;
  }
  if (may_optimize(method)) {
    start_reserving_locks(thread);
    return true;
  }
  reset_countdowns(method, kNever);
  return false;
}

void optimize_calls(Thread& thread, Method& method) {
  if (load_acquire(method.optimized_code) != nullptr) return;
  if (load_relaxed(method.is_queued) && !waits_for_optimizer()) return;
  request_optimization(thread, method, kNotOsr, waits_for_optimizer());
}

// Looks for cached code while the method is profiling. Once the profile is complete, that is left
// to the optimizer's thread.
CachedCode recall(Thread& thread, Method& method, int32_t osr_bci, bool is_profiling) {
  const bool is_wanted = is_profiling && options().mode == ExecutionMode::kTiered &&
                         may_optimize(method) && !has_code(method, osr_bci) && has_room_for_code();
  return is_wanted ? try_cached_code(thread, method, osr_bci) : CachedCode::kNone;
}

// The forerunner's job. The countdowns are left alone: the running code updates them without atomic
// instructions, and could undo a change.
void make_first_code(Thread& thread, Method& method) {
  if (method.probes != nullptr) return;
  recall(thread, method, kNotOsr, true);
  if (!has_code(method, kNotOsr) && load_acquire(method.baseline_code) == nullptr)
    compile_baseline(thread, method);
}

// While the program starts, a method goes on in the interpreter until the forerunner has made or
// recalled its code. Returns false if the caller must do that.
bool delegate_first_code(Method& method, uint32_t calls) {
  if (!forerunner_takes_methods() || options().mode != ExecutionMode::kTiered ||
      has_code(method, kNotOsr) || runtime::has_hot_calls(method) || !has_room_for_code()) {
    return false;
  }
  const bool is_interpreted = load_acquire(method.baseline_code) == nullptr;
  const bool may_recall = may_optimize(method) && cache::has_cached_code(method, kNotOsr);
  if (!(is_interpreted || may_recall) || ensure_profile(method) == nullptr ||
      !hand_to_forerunner(method, make_first_code)) {
    return false;
  }
  if (is_interpreted) reset_countdowns(method, scaled(kProfiling));
  if (may_recall) wind_up_calls(method, static_cast<int32_t>(calls) + kFirstRetry.calls);
  return true;
}

uint32_t profiled_iterations(const Method& method) {
  if (method.profile == nullptr) return 0;
  return std::max<int64_t>(
      int64_t{load_relaxed(method.profile->loops_granted)} - load_relaxed(method.loop_countdown),
      0);
}

// Code for the next call is of no use to an activation that will not end soon.
bool is_stuck_in_loop(const Method& method) {
  if (method.profile == nullptr || load_acquire(method.optimized_code) != nullptr) return true;
  return load_relaxed(method.profile->loops_granted) / (profiled_calls(method) + 1) >=
         kWaiting.iterations;
}

// The class library does not rely on its dead locals.
bool must_keep_locals(const Method& method) {
  const Thresholds limit = scaled(kKeepingLocals);
  return !compiles_first() && !method.holder->is_privileged &&
         std::cmp_less(profiled_calls(method), limit.calls) &&
         std::cmp_less(profiled_iterations(method), limit.iterations);
}

// -XX:+StressDeoptimize: stops the threads wherever they are, and takes some of their code away.
void invalidate_at_random(Thread& thread) {
  constexpr int64_t kChanceNanos = 100'000;
  StressTrigger trigger{20};
  while (true) {
    {
      int64_t nanos = kChanceNanos;
      while (!trigger.fires()) nanos += kChanceNanos;
      const BlockedScope blocked{thread};
      thread.wakeup.park(os::deadline_after(nanos));
    }
    const WorldStop stop{thread, "stress deoptimization"};
    for (const Thread* each = first_thread(); each != nullptr; each = each->next) {
      for (FrameWalker frames{*each, FrozenFrames::kSkip}; !frames.done(); frames.next()) {
        if (frames.frame().kind == FrameKind::kOptimized && trigger.next_random() % 2 == 0) {
          code::invalidate(*frames.frame().code);
        }
      }
    }
  }
}

}  // namespace

Throws<void> compile_math_functions(Thread& thread) {
  if (!options().write_snapshot.empty()) return {};  // The snapshot holds no code.
  const auto math = linker::BootClass{"java/lang/Math"}.initialize(thread);
  if (!math) return math.thrown();
  for (Method& method : math->methods) {
    if (codegen::find_in({codegen::math_intrinsics()}, method) == nullptr) continue;
    if (options().mode == ExecutionMode::kInterpretOnly) {
      baseline::compile(thread, method);
    } else {
      advance(thread, method);
    }
  }
  return {};
}

void end_call_countdown(Method& method) { wind_up_calls(method, 0); }

void start_tiering() {
  if (options().stress_deoptimize) start_vm_thread("Deoptimizer", invalidate_at_random);
}

Address method_is_hot(Thread& thread, Method& method) {
  const uint32_t calls = profiled_calls(method);
  const bool is_profiling = std::cmp_less(calls, scaled(kProfiling).calls);
  if (is_profiling && delegate_first_code(method, calls)) return baseline_entry(method, Bci{0});
  const CachedCode cached = recall(thread, method, kNotOsr, is_profiling);
  if (cached == CachedCode::kInstalled) {
    wind_up_calls(method, kWaiting.calls);
    return baseline_entry(method, Bci{0});
  }
  const bool is_due = advance(thread, method);
  if (cached == CachedCode::kNotReady && method.profile != nullptr) {
    wind_up_calls(method, static_cast<int32_t>(calls) + kFirstRetry.calls);
  } else if (is_due) {
    wind_up_calls(method, kWaiting.calls);
    optimize_calls(thread, method);
  }
  return baseline_entry(method, Bci{0});
}

Address loop_is_hot(Thread& thread, Method& method, Bci header) {
  const bool is_due = advance(thread, method);
  const uint32_t iterations = profiled_iterations(method);
  const bool is_profiling =
      method.profile != nullptr && std::cmp_less(iterations, scaled(kProfiling).iterations);
  const CachedCode for_calls = recall(thread, method, kNotOsr, is_profiling);
  const CachedCode for_loop = recall(thread, method, static_cast<int32_t>(header), is_profiling);
  if (for_calls == CachedCode::kNotReady || for_loop == CachedCode::kNotReady) {
    wind_up_loops(method, static_cast<int32_t>(iterations) + kFirstRetry.iterations);
  } else if (is_due) {
    wind_up_loops(method, kWaiting.iterations);
    if (profiled_calls(method) > 1) optimize_calls(thread, method);
    if (code::find_osr_code(method, header) == nullptr && is_stuck_in_loop(method)) {
      request_optimization(thread, method, static_cast<int32_t>(header), waits_for_optimizer());
    }
  } else if (for_loop == CachedCode::kNone) {
    return baseline_entry(method, header);
  }
  const Code* code = code::find_osr_code(method, header);
  if (code == nullptr) return baseline_entry(method, header);
  if (must_keep_locals(method)) {
    wind_up_loops(method, kWaiting.iterations);
    return baseline_entry(method, header);
  }
  wind_up_loops(method, kIterationsBeforeOsrEntry);
  return code->start();
}

// The wait grows with the square of the deoptimization count. An interpreter that meets hundreds of
// new paths is still optimized in the end, and a method that can only fail again is compiled ever
// more seldom.
void code_was_retired(Method& method) {
  const int32_t count = std::min(load_relaxed(method.deoptimization_count) + 1, UINT8_MAX);
  store_relaxed(method.deoptimization_count, static_cast<uint8_t>(count));
  const int32_t factor = count + count * count / 8;
  const Thresholds wait = scaled({kRelearning.calls * factor, kRelearning.iterations * factor});
  const bool is_eager = compiles_first() && count <= kEagerRecompilations;
  reset_countdowns(method, {is_eager ? 1 << (2 * count) : wait.calls, wait.iterations});
}

// Frames that run the old code go on in it. The next call or loop comes back to the policy. The
// top tier has counted all calls in their contexts, so a sample tells it nothing new.
void hot_calls_changed(Method& method) {
  Code* for_calls = load_acquire(method.optimized_code);
  if (for_calls != nullptr && for_calls->tier == Tier::kStandard) code::retire(*for_calls);
  for (Code* code = nullptr; (code = load_acquire(method.osr_code)) != nullptr;)
    code::retire(*code);
  reset_countdowns(method, {0, 0});
}

}  // namespace bromo::vm
