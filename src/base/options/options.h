// The settings that the command line gives the VM. They are fixed before any Java code runs, but
// for the few that base/options/flags.cpp marks as writable.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "base/units.h"

namespace bromo {

enum class ExecutionMode : uint8_t { kTiered, kInterpretOnly, kCompileFirst };
enum class Verification : uint8_t { kNone, kRemote, kAll };

// One `-ea` or `-da`. `name` is dotted; a package's name has lost its trailing "...".
struct AssertionDirective {
  std::string name;
  bool is_package;
  bool enabled;
};

// One `-agentlib:`, `-agentpath:`, `-javaagent:` or `-Xrun`.
struct AgentOption {
  std::string library;
  std::optional<std::string> arguments;
  bool is_path;
};

struct Options {
  std::string java_home;
  std::vector<std::pair<std::string, std::string>> properties;  // A later entry overrides.
  std::vector<std::string> vm_arguments;  // What RuntimeMXBean.getInputArguments reports.
  std::vector<std::string> boot_append_path;
  std::vector<std::pair<std::string, std::string>> module_patches;  // Module and search path.

  // What the command line says about the machine and the heap; vm/options/ergonomics.h fills in the
  // rest.
  size_t memory_bytes = 0;  // Memory of the machine or the container.
  int32_t requested_processors = -1;
  double max_heap_percent = 0;
  double small_machine_heap_percent = 0;
  double initial_heap_percent = 0;

  size_t max_heap_bytes = 0;
  size_t object_alignment = 8;
  bool scales_references = true;  // Follows from the heap's size.
  size_t lowest_heap_address = 2 * kGiB;
  // The memory use above which the system kills the process. It follows the control group's limit
  // while the VM runs, and is 0 until there is one.
  size_t memory_limit_bytes = 0;
  size_t initial_heap_bytes = 0;  // 0 leaves it to the collector.
  size_t thread_stack_bytes = kMiB;
  size_t max_direct_memory_bytes = 0;  // 0 is the size of the heap.
  size_t max_metadata_bytes = SIZE_MAX;
  size_t max_code_bytes = 240 * kMiB;
  size_t app_cache_bytes = 512 * kMiB;  // Limit for the whole cache folder.
  uint32_t soft_reference_millis_per_mib = 1000;
  uint32_t largest_cached_integer = 0;  // 0 leaves it to the library.
  uint32_t processor_count = 1;         // As of start-up.
  bool pre_touch_heap = false;
  bool use_container_support = true;
  bool is_containerized = false;  // A control group limits the memory or the processors.

  Verification verification = Verification::kRemote;
  bool enable_preview = false;
  bool finalization = true;
  std::vector<AgentOption> agents;
  bool keep_named_locals = false;          // An agent asked at load time to read local variables.
  bool redefinition_adds_methods = false;  // Also allows deleting methods.
  bool explicit_gc = true;
  bool explicit_gc_is_concurrent = false;
  bool concurrent_collection = true;
  bool helpful_null_messages = true;
  bool show_hidden_frames = false;
  bool show_carrier_frames = false;
  bool class_unloading = true;
  bool compact_strings = true;
  uint32_t hash_code_mode = 5;  // HotSpot's numbering. See heap/mutator/identity_hash.cpp.
  bool enable_contended = true;
  uint32_t contended_padding_bytes = 128;
  bool restrict_contended = true;  // Only the library's @Contended counts.
  bool raise_file_limit = true;
  bool check_jni = false;
  bool restore_float_mode = false;     // After each native method.
  int64_t max_jni_local_capacity = 0;  // 0 or less for no limit.
  bool signal_chaining = true;
  bool management_server = false;
  bool reduce_signal_usage = false;
  bool allow_user_signal_handlers = false;
  bool user_assertions = false;
  bool system_assertions = false;
  std::vector<AssertionDirective> assertion_directives;
  uint32_t max_stack_trace_depth = 1024;

  ExecutionMode mode = ExecutionMode::kTiered;
  bool use_optimizer = true;
  bool use_top_tier = true;
  bool inlining = true;
  double threshold_scaling = 1;  // Scales the profiling time before optimization.
  uint32_t avx_level = 3;        // The highest that generated code may use.
  bool background_compilation = true;
  bool perf_map = false;
  std::string log_class_loading_cause_for;  // Part of a class's name, or "*".
  std::string compile_commands;             // One command a line.
  // Patterns for `Method::matches`; empty matches nothing.
  std::string print_ir;
  std::string print_assembly;
  std::string optimize_only;  // Empty means every method.

  bool stress_collect = false;
  bool stress_concurrent_cycles = false;
  bool stress_evacuation_failure = false;
  bool stress_deoptimize = false;
  bool stress_top_tier = false;
  bool verify_heap = false;
  uint64_t stress_seed = 1;
  uint32_t stress_interval = 0;  // Mean chances between events; 0 is each trigger's default.

  std::string profile_path;  // Empty unless the whole run is to be profiled.
  std::string profile_event = "cpu";
  uint32_t profile_hertz = 100;

  bool exit_on_out_of_memory = false;
  bool crash_on_out_of_memory = false;
  bool heap_dump_on_out_of_memory = false;
  std::string heap_dump_path;  // Writable, so read it with `flag_value`.
  uint32_t heap_dump_gzip_level = 0;
  // Shell commands, one a line or separated by semicolons.
  std::string on_out_of_memory;
  std::string on_error;
  std::string error_file;
  bool error_file_to_stderr = false;
  bool error_file_to_stdout = false;
  bool suppress_crash_report = false;
  bool core_dump_on_crash = true;

  // See base/options/vm_output.h.
  bool vm_output_to_stderr = false;
  bool vm_output_to_stdout = false;
  bool print_warnings = true;

  bool disable_attach = false;
  bool start_attach_listener = false;
  bool use_perf_data = true;
  bool dynamic_agent_loading = true;
  // Extra sections of the thread dump that SIGQUIT prints.
  bool print_class_histogram = false;
  bool print_concurrent_locks = false;

  bool use_snapshot = true;
  bool check_class_library = false;
  std::string write_snapshot;  // The snapshot file to write at exit.
  bool mark_snapshot_pages = false;
  bool use_app_cache = true;
  std::string app_cache_folder;  // Empty for the user's default folder.

  bool ignore_unrecognized = false;
  bool print_all_flags = false;
  bool print_chosen_flags = false;
  bool print_initial_flags = false;
  bool print_vm_options = false;
  bool print_version_and_exit = false;
  bool only_write_archive = false;  // The archive is HotSpot's, so Bromo just exits.
};

const Options& options();

// For start-up and tests only.
Options& mutable_options();

}  // namespace bromo
