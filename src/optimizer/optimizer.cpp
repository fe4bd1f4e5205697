// The driver: builds the graph, runs the passes and the backend, and installs the code.
#include "optimizer/optimizer.h"

#include "base/log/log.h"
#include "base/options/options.h"
#include "base/options/vm_output.h"
#include "base/os/os.h"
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

// The passes and the backend never touch the heap, so no safepoint waits for them.
GeneratedCode optimize(Thread& thread, Graph& graph, bool is_printed) {
  const BlockedScope blocked{thread};
  graph.origin = nullptr;
  verify(graph, "parsing");
  if (is_printed) print_graph(graph, "parsing");
  for (const Step& step : pipeline()) {
    const PhaseTimer timer{step.pass.name};
    step.run(graph, [&](const Pass& pass) { verify(graph, pass.name); });
    if (is_printed) print_graph(graph, step.pass.name);
  }
  const PhaseTimer timer{"generate_code"};
  return generate_code(graph);
}

}  // namespace

Code* compile(Thread& thread, Method& method, int32_t osr_bci) {
  if (log_enabled(LogTag::kInlining)) log(LogTag::kInlining, "{}:", method.full_name());
  Arena arena;
  const auto cpu_nanos = [&] {
    return os::thread_cpu_nanos(thread.os_id, os::CpuTime::kUserAndSystem);
  };
  const int64_t start = log_enabled(LogTag::kJit) ? cpu_nanos() : 0;
  const auto log_outcome = [&](std::string_view outcome) {
    log(LogTag::kJit, "{}, in {} us and {} KB", outcome, (cpu_nanos() - start) / 1000,
        arena.reserved_bytes() / kKiB);
  };
  Graph graph{arena, &method, osr_bci};
  std::optional<Transcript> transcript;
  if (archive.keep_code != nullptr) transcript.emplace(thread, *method.holder);
  const auto parse = [&] {
    const PhaseTimer timer{"build_graph"};
    return build_graph(thread, graph, transcript ? &*transcript : nullptr);
  };
  if (const char* bailout_reason = parse()) {
    if (log_enabled(LogTag::kJit))
      log_outcome(format("{} stays in baseline code: {}", method.full_name(), bailout_reason));
    store_relaxed(method.is_unoptimizable, true);
    return nullptr;
  }
  const bool is_printed = !options().print_ir.empty() && method.matches(options().print_ir);
  const GeneratedCode generated = optimize(thread, graph, is_printed);
  const code::Blueprint blueprint = generated.blueprint(graph);
  Code* code = code::install(blueprint);
  if (is_printed && code != nullptr)
    print(vm_output(), "{}:\n{}\n", code->display_name(), generated.listing(*code));
  if (transcript && code != nullptr) archive.keep_code(thread, blueprint, *transcript);
  if (log_enabled(LogTag::kJit)) {
    log_outcome(code != nullptr
                    ? format("{}: {} bytes", code->display_name(), code->instructions.size())
                    : format("{}: not installed", method.full_name()));
  }
  return code;
}

}  // namespace bromo::optimizer
