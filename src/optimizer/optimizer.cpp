// The driver: builds the graph, runs the passes and the backend, and installs the code.
#include "optimizer/optimizer.h"

#include "base/log/log.h"
#include "base/options/options.h"
#include "base/options/vm_output.h"
#include "base/os/os.h"
#include "layout/metadata/context_profile.h"
#include "optimizer/backend/backend.h"
#include "optimizer/builder/builder.h"
#include "optimizer/ir/printer.h"
#include "optimizer/ir/verifier.h"
#include "optimizer/pipeline.h"
#include "optimizer/view/archive.h"
#include "optimizer/view/transcript.h"
#include "threads/recorder_hooks.h"

namespace bromo::optimizer {
namespace {

void print_graph(const Graph& graph, std::string_view stage) {
  print(vm_output(), "{}, after {}:\n{}\n", graph.method->full_name(), stage, to_text(graph));
}

void verify(const Graph& graph, std::string_view stage) {
  if (!kAssertions) return;
  if (const std::string violation = find_violation(graph); !violation.empty()) {
    fatal("the graph of {} is broken after {}: {}", graph.method->full_name(), stage, violation);
  }
}

// Times a phase for Flight Recorder.
struct PhaseTimer {
  ~PhaseTimer() { notify_recorder(recorder_hooks.compiler_phase_ended, name, start); }

  std::string_view name;
  int64_t start = recorder_clock();
};

bool includes(Tiers tiers, Tier tier) {
  if (tiers == Tiers::kOnlyTop) return tier == Tier::kTop;
  return tiers == Tiers::kAll || tier != Tier::kProfiling;
}

// The passes and the backend never touch the heap, so no safepoint waits for them.
GeneratedCode optimize(Thread& thread, Graph& graph, Tier tier, bool is_printed) {
  const BlockedScope blocked{thread};
  graph.origin = nullptr;
  verify(graph, "parsing");
  if (is_printed) print_graph(graph, "parsing");
  for (const Step& step : pipeline()) {
    if (!includes(step.pass.tiers, tier)) continue;
    const PhaseTimer timer{step.pass.name};
    step.run(graph, [&](const Pass& pass) { verify(graph, pass.name); });
    if (is_printed) print_graph(graph, step.pass.name);
  }
  const PhaseTimer timer{"generate_code"};
  return generate_code(graph, tier);
}

int64_t logged_cpu_nanos(const Thread& thread) {
  return log_enabled(LogTag::kJit) ? os::thread_cpu_nanos(thread.os_id) : 0;
}

// One graph, which is built at once and may then be compiled.
class Attempt : Immovable {
 public:
  // `start_nanos` is the thread's CPU time before the first attempt.
  Attempt(Thread& thread, Method& method, int32_t osr_bci, const Plan& plan, int64_t start_nanos)
      : thread_{thread},
        tier_{plan.tier},
        start_nanos_{start_nanos},
        handles_{thread},
        graph_{arena_, &method, osr_bci} {
    if (log_enabled(LogTag::kInlining)) log(LogTag::kInlining, "{}:", method.full_name());
    // Profiling code holds the addresses of its counters, so no other run can use it.
    if (archive.keep_code != nullptr && tier_ != Tier::kProfiling)
      transcript_.emplace(thread, *method.holder);
    const PhaseTimer timer{"build_graph"};
    findings_ = build_graph(thread, graph_, transcript_ ? &*transcript_ : nullptr, plan);
  }

  const Findings& findings() const { return findings_; }

  Code* install() {
    const Method& method = *graph_.method;
    if (findings_.bailout_reason != nullptr) {
      log_outcome(format("{} stays in {} code: {}", method.full_name(),
                         tier_ == Tier::kStandard ? "baseline" : "standard",
                         findings_.bailout_reason));
      return nullptr;
    }
    const bool is_printed = !options().print_ir.empty() && method.matches(options().print_ir);
    const GeneratedCode generated = optimize(thread_, graph_, tier_, is_printed);
    code::Blueprint blueprint = generated.blueprint(graph_);
    blueprint.tier = tier_;
    Code* code = code::install(blueprint);
    if (is_printed && code != nullptr)
      print(vm_output(), "{}:\n{}\n", code->display_name(), generated.listing(*code));
    if (transcript_ && code != nullptr) archive.keep_code(thread_, blueprint, *transcript_);
    if (log_enabled(LogTag::kJit)) {
      log_outcome(code != nullptr
                      ? format("{}: {} bytes", code->display_name(), code->instructions.size())
                      : format("{}: not installed", method.full_name()));
    }
    return code;
  }

 private:
  void log_outcome(std::string_view outcome) const {
    log(LogTag::kJit, "{}, in {} us and {} KB", outcome,
        (logged_cpu_nanos(thread_) - start_nanos_) / 1000, arena_.reserved_bytes() / kKiB);
  }

  Thread& thread_;
  Tier tier_;
  int64_t start_nanos_;
  HandleScope handles_;
  Arena arena_;
  Graph graph_;
  std::optional<Transcript> transcript_;
  Findings findings_;
};

}  // namespace

Code* compile(Thread& thread, Method& method, int32_t osr_bci) {
  Attempt attempt{thread, method, osr_bci, Plan{}, logged_cpu_nanos(thread)};
  if (attempt.findings().bailout_reason != nullptr) store_relaxed(method.is_unoptimizable, true);
  return attempt.install();
}

Code* compile_for_top_tier(Thread& thread, Method& method, const TopTierRequest& request) {
  // This inlines 300 bytes that are called once in 7 entries, much as the standard tier does.
  constexpr float kFirstBenefit = 1.0F / 2000;
  constexpr uint32_t kMostNewStarts = 8;
  constexpr float kMostUnprofiledShare = 0.15F;

  const int64_t start = logged_cpu_nanos(thread);
  Plan plan{Tier::kTop, request.least_evidence, kFirstBenefit};
  for (uint32_t new_starts = 0;; ++new_starts) {
    plan.may_start_again = new_starts < kMostNewStarts;
    Attempt attempt{thread, method, kNotOsr, plan, start};
    const Findings& findings = attempt.findings();
    if (findings.better_benefit) {
      plan.least_benefit = *findings.better_benefit;
    } else if (request.profiled_events == 0 ||
               (!request.must_profile && findings.unprofiled_share <= kMostUnprofiledShare)) {
      return attempt.install();
    } else {
      break;
    }
  }
  plan.tier = Tier::kProfiling;
  plan.may_start_again = false;
  Attempt attempt{thread, method, kNotOsr, plan, start};
  store_relaxed(context_profile_of(method)->events_left, request.profiled_events);
  return attempt.install();
}

}  // namespace bromo::optimizer
