// The top tier may take a share of the time that the program's threads have run. So a short run
// pays little, and in a long one every method that matters gets its turn, the hottest first.
#include "vm/tiering/promotion.h"

#include <algorithm>
#include <ctime>
#include <vector>

#include "base/options/options.h"
#include "base/os/os.h"
#include "code/installer.h"
#include "heap/access.h"
#include "runtime/threads/time_samples.h"
#include "vm/tiering/code_eviction.h"
#include "vm/tiering/compile_queue.h"
#include "vm/tiering/top_tier.h"

namespace bromo::vm {
namespace {

// A shorter run would end before the top tier has paid.
constexpr int64_t kQuietStartNanos = 3 * os::kNanosPerSecond;

// The clock slows down while there is nothing to promote, and further while no thread runs.
constexpr int64_t kShortestTickNanos = os::kNanosPerMilli;
constexpr int64_t kShortestTickNanosIfCrowded = 4 * os::kNanosPerMilli;
constexpr int64_t kLongestTickNanos = 16 * os::kNanosPerMilli;
constexpr int64_t kLongestIdleNanos = os::kNanosPerSecond;
// It rests this many times as long as it works, however many threads and methods there are.
constexpr int64_t kRestPerWork = 100;
constexpr uint32_t kTicksPerSurvey = 50;

// Samples fade, so a method needs about a 4,000th of the time.
constexpr uint16_t kLeastSamples = 4;
constexpr uint32_t kSamplesPerHalving = 8192;

// The longer a program has run, the longer it is likely to go on, so the share grows. It stays
// small while the program needs every processor.
constexpr int64_t kLeastPercent = 8;
constexpr int64_t kNanosPerPercent = 300 * os::kNanosPerMilli;
constexpr int64_t kMostPercentIfCrowded = 16;
constexpr int64_t kMostPercent = 50;
constexpr int64_t kMostCreditNanos = os::kNanosPerSecond;
// What a method on its way to the top is expected to take still.
constexpr int64_t kReserveNanos = 10 * os::kNanosPerMilli;

// Of the whole process, without the top tier's compilations.
int64_t program_cpu_nanos() {
  return std::clock() * (os::kNanosPerSecond / CLOCKS_PER_SEC) - top_tier_compile_nanos();
}

class Promoter {
 public:
  explicit Promoter(Thread& thread) : thread_{thread} {}

  void run() {
    rest(kQuietStartNanos);
    while (true) {
      const int64_t wall_start = os::monotonic_nanos();
      const int64_t work_start = program_cpu_nanos();
      for (uint32_t i = 0; i < kTicksPerSurvey; ++i) tick();
      // The program leaves less than half a processor idle.
      is_crowded_ = 2 * (program_cpu_nanos() - work_start) >
                    (2 * options().processor_count - 1) * (os::monotonic_nanos() - wall_start);
      const int64_t start = os::thread_cpu_nanos(thread_.os_id);
      const bool is_busy = survey();
      const int64_t least =
          (os::thread_cpu_nanos(thread_.os_id) - start) * kRestPerWork / kTicksPerSurvey;
      const int64_t shortest = is_crowded_ ? kShortestTickNanosIfCrowded : kShortestTickNanos;
      tick_nanos_ =
          std::max(is_busy ? shortest : std::min(tick_nanos_ * 5 / 4, kLongestTickNanos), least);
    }
  }

 private:
  struct Candidate {
    Method* method;
    uint16_t samples;
  };

  void rest(int64_t nanos) {
    const BlockedScope blocked{thread_};
    thread_.wakeup.park(os::deadline_after(nanos));
  }

  // Returns once some thread has been found running.
  void tick() {
    for (int64_t nanos = tick_nanos_;; nanos = std::min(2 * nanos, kLongestIdleNanos)) {
      rest(std::max(nanos, std::min(walk_nanos_ * kRestPerWork, kLongestIdleNanos)));
      const auto [running, listed] = runtime::request_time_samples(thread_);
      walk_nanos_ = listed * kNanosPerListedThread;
      if (running == 0) continue;
      samples_ += running;
      const int64_t percent =
          std::clamp((os::nanos_since_start() - kQuietStartNanos) / kNanosPerPercent, kLeastPercent,
                     is_crowded_ ? kMostPercentIfCrowded : kMostPercent);
      credit_nanos_ += std::min(running, options().processor_count) * tick_nanos_ * percent / 100;
      return;
    }
  }

  // Adds the code's method, and keeps its class loaded.
  void add(std::vector<Candidate>& list, const Code& code) {
    const Ref mirror = heap::mirror_if_alive(code.method->keeper());
    if (mirror.is_null()) return;
    thread_.handle(mirror);
    list.push_back({code.method, load_relaxed(code.time_samples)});
  }

  // Returns whether any method is on its way to the top, or waits for its turn.
  bool survey() {
    const HandleScope handles{thread_};
    const bool fades = samples_ >= kSamplesPerHalving;
    if (fades) samples_ = 0;
    std::vector<Candidate> hot;
    std::vector<Candidate> profiled;
    int64_t under_way = 0;
    code::for_each_code([&](Code& code) {
      const uint16_t samples = load_relaxed(code.time_samples);
      const bool is_profiling = code.tier == Tier::kProfiling;
      if ((samples == 0 && !is_profiling) || code.tier == Tier::kTop) return;
      if (fades && !is_profiling)
        store_relaxed(code.time_samples, static_cast<uint16_t>(samples / 2));
      if (code.state != CodeState::kInUse || code.osr_bci != kNotOsr ||
          !may_enter_top_tier(*code.method)) {
        return;
      }
      const bool is_queued = load_relaxed(code.method->is_queued);
      if (is_queued || is_profiling) ++under_way;
      if (is_queued) return;
      if (is_profiling ? has_profiled_enough(code) : samples >= kLeastSamples)
        add(is_profiling ? profiled : hot, code);
    });
    if (!has_room_for_code()) return false;

    // About half of the time in profiling code is lost.
    for (const Candidate& each : profiled) {
      credit_nanos_ -= each.samples * tick_nanos_ / 2;
      request_top_tier(thread_, *each.method);
    }
    const int64_t spent = top_tier_compile_nanos();
    credit_nanos_ =
        std::min(credit_nanos_ - (spent - std::exchange(spent_nanos_, spent)), kMostCreditNanos);
    std::ranges::sort(hot, std::greater{}, &Candidate::samples);
    for (const Candidate& each : hot) {
      if (credit_nanos_ < ++under_way * kReserveNanos) break;
      request_top_tier(thread_, *each.method);
    }
    return under_way != 0;
  }

  // What a thread in the list adds to a tick, as it is out of the cache.
  static constexpr int64_t kNanosPerListedThread = 100;

  Thread& thread_;
  int64_t tick_nanos_ = kShortestTickNanos;
  bool is_crowded_ = false;
  int64_t walk_nanos_ = 0;
  uint32_t samples_ = 0;  // Since samples last faded.
  int64_t credit_nanos_ = 0;
  int64_t spent_nanos_ = 0;  // On compiling, as of the last survey.
};

}  // namespace

// Time would make the compilations differ from run to run, which -Xbatch and -Xcomp are there to
// prevent.
void start_promoting() {
  const Options& settings = options();
  if (settings.use_top_tier && settings.mode == ExecutionMode::kTiered &&
      settings.background_compilation && !settings.stress_top_tier) {
    start_vm_thread("Promoter", [](Thread& thread) { Promoter{thread}.run(); });
  }
}

}  // namespace bromo::vm
