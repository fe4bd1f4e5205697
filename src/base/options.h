// The settings that the command line gives the VM. They are fixed before any Java code runs.
#pragma once

#include <cstdint>
#include <string>
#include <utility>
#include <vector>

#include "base/units.h"

namespace bromo {

enum class ExecutionMode : uint8_t { kTiered, kInterpretOnly, kCompileFirst };
enum class Verification : uint8_t { kNone, kRemote, kAll };

// One `-ea` or `-da`. `name` is dotted; a package's has lost its "...".
struct AssertionDirective {
  std::string name;
  bool is_package;
  bool enabled;
};

struct Options {
  std::string java_home;
  std::vector<std::pair<std::string, std::string>> properties;  // A later one overrides.
  std::vector<std::string> vm_arguments;  // What RuntimeMXBean.getInputArguments reports.
  std::vector<std::string> boot_append_path;
  std::vector<std::pair<std::string, std::string>> module_patches;  // Module and search path.

  size_t max_heap_bytes = 0;
  size_t initial_heap_bytes = 0;  // 0 leaves it to the collector.
  size_t thread_stack_bytes = kMiB;
  uint32_t processor_count = 1;
  bool use_container_support = true;
  bool is_containerized = false;  // A control group limits the memory or the processors.

  Verification verification = Verification::kRemote;
  bool enable_preview = false;
  bool finalization = true;
  bool explicit_gc = true;
  bool helpful_null_messages = true;
  bool show_hidden_frames = false;
  bool exit_on_out_of_memory = false;
  bool crash_on_out_of_memory = false;
  bool reduce_signal_usage = false;
  bool user_assertions = false;
  bool system_assertions = false;
  std::vector<AssertionDirective> assertion_directives;
  uint32_t max_stack_trace_depth = 1024;

  ExecutionMode mode = ExecutionMode::kTiered;
  bool use_optimizer = true;
  bool background_compilation = true;
  bool perf_map = false;
  // Patterns for `matches_method_pattern`; empty matches nothing.
  std::string print_ir;
  std::string print_assembly;
  std::string optimize_only;  // Empty means every method.

  bool stress_collect = false;
  bool stress_deoptimize = false;
  bool verify_heap = false;
  uint64_t stress_seed = 1;
  uint32_t stress_interval =
      0;  // The mean number of chances between events; 0 is each one's default.

  std::string error_file;
};

const Options& options();

// For start-up and tests only.
Options& mutable_options();

}  // namespace bromo
