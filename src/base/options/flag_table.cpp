#include "base/options/flag_table.h"

#include <algorithm>
#include <utility>

#include "base/format.h"
#include "base/text.h"

namespace bromo {
namespace {

template <typename T>
FlagValue to_value(const T& field) {
  if constexpr (std::is_integral_v<T> && !std::is_same_v<T, bool>) {
    return static_cast<int64_t>(field);
  } else {
    return field;
  }
}

template <typename T>
bool assign(T& field, const FlagValue& value) {
  if constexpr (std::is_integral_v<T> && !std::is_same_v<T, bool>) {
    if (!std::in_range<T>(std::get<int64_t>(value))) return false;
    field = static_cast<T>(std::get<int64_t>(value));
  } else {
    field = std::get<T>(value);
  }
  return true;
}

template <auto kField>
constexpr Flag field(std::string_view name) {
  Flag flag{
      name, [](const Options& options) { return to_value(options.*kField); },
      [](Options& options, const FlagValue& value) { return assign(options.*kField, value); }};
  if (std::is_same_v<decltype(kField), size_t Options::*>) flag.type = "size_t";
  return flag;
}

constexpr Flag writable(Flag flag) {
  flag.is_writable = true;
  return flag;
}

// A boolean flag that chooses between two values of a field.
template <auto kField, auto kOn, auto kOff>
constexpr Flag choice(std::string_view name) {
  return {name, [](const Options& options) { return FlagValue{options.*kField != kOff}; },
          [](Options& options, const FlagValue& value) {
            options.*kField = std::get<bool>(value) ? kOn : kOff;
            return true;
          }};
}

template <auto kField, int kLargest>
constexpr Flag up_to(std::string_view name) {
  Flag flag = field<kField>(name);
  flag.set = [](Options& options, const FlagValue& value) {
    using Number = std::remove_reference_t<decltype(options.*kField)>;
    return value >= to_value(Number{0}) && value <= to_value(Number{kLargest}) &&
           assign(options.*kField, value);
  };
  return flag;
}

// A string flag to which each use adds a line.
template <auto kField>
constexpr Flag lines(std::string_view name) {
  Flag flag = field<kField>(name);
  flag.set = [](Options& options, const FlagValue& value) {
    std::string& text = options.*kField;
    text += (text.empty() ? "" : "\n") + std::get<std::string>(value);
    return true;
  };
  return flag;
}

// A flag of HotSpot's by which libraries size their objects and buffers. It reports what is true of
// Bromo, whatever the command line asks for.
template <auto kValue>
constexpr Flag fact(std::string_view name) {
  return {name, [](const Options&) { return to_value(kValue); },
          [](Options&, const FlagValue&) { return true; }};
}

constexpr Flag kStackTraceDepth{
    "MaxJavaStackTraceDepth",
    [](const Options& options) { return to_value(options.max_stack_trace_depth); },
    [](Options& options, const FlagValue& value) {
      const bool has_no_limit = std::get<int64_t>(value) == 0;
      return assign(options.max_stack_trace_depth, has_no_limit ? to_value(INT32_MAX) : value);
    }};

constexpr Flag kVerifyLocal{
    "BytecodeVerificationLocal",
    [](const Options& options) { return FlagValue{options.verification == Verification::kAll}; },
    [](Options& options, const FlagValue& value) {
      if (std::get<bool>(value)) {
        options.verification = Verification::kAll;
      } else if (options.verification == Verification::kAll) {
        options.verification = Verification::kRemote;
      }
      return true;
    }};

constexpr Flag kVerifyRemote{
    "BytecodeVerificationRemote",
    [](const Options& options) { return FlagValue{options.verification != Verification::kNone}; },
    [](Options& options, const FlagValue& value) {
      if (!std::get<bool>(value)) {
        options.verification = Verification::kNone;
      } else if (options.verification == Verification::kNone) {
        options.verification = Verification::kRemote;
      }
      return true;
    }};

constexpr Flag kThreadStackSize{
    "ThreadStackSize",
    [](const Options& options) { return to_value(options.thread_stack_bytes / kKiB); },
    [](Options& options, const FlagValue& value) {
      uint32_t kibibytes = 0;
      if (!assign(kibibytes, value)) return false;
      options.thread_stack_bytes = kibibytes * kKiB;
      return true;
    }};

constexpr Flag kFlags[] = {
    field<&Options::requested_processors>("ActiveProcessorCount"),
    field<&Options::redefinition_adds_methods>("AllowRedefinitionToAddDeleteMethods"),
    field<&Options::allow_user_signal_handlers>("AllowUserSignalHandlers"),
    field<&Options::pre_touch_heap>("AlwaysPreTouch"),
    field<&Options::use_app_cache>("AppCache"),
    field<&Options::app_cache_folder>("AppCacheDir"),
    field<&Options::app_cache_bytes>("AppCacheSize"),
    field<&Options::largest_cached_integer>("AutoBoxCacheMax"),
    field<&Options::background_compilation>("BackgroundCompilation"),
    kVerifyLocal,
    kVerifyRemote,
    field<&Options::check_class_library>("CheckClassLibrary"),
    field<&Options::check_jni>("CheckJNICalls"),
    field<&Options::class_unloading>("ClassUnloading"),
    field<&Options::compact_strings>("CompactStrings"),
    lines<&Options::compile_commands>("CompileCommand"),
    up_to<&Options::threshold_scaling, 1000>("CompileThresholdScaling"),
    field<&Options::concurrent_collection>("ConcurrentCollection"),
    up_to<&Options::contended_padding_bytes, 8192>("ContendedPaddingWidth"),
    field<&Options::crash_on_out_of_memory>("CrashOnOutOfMemoryError"),
    field<&Options::core_dump_on_crash>("CreateCoredumpOnCrash"),
    field<&Options::disable_attach>("DisableAttachMechanism"),
    choice<&Options::explicit_gc, false, true>("DisableExplicitGC"),
    field<&Options::vm_output_to_stderr>("DisplayVMOutputToStderr"),
    field<&Options::vm_output_to_stdout>("DisplayVMOutputToStdout"),
    field<&Options::enable_contended>("EnableContended"),
    field<&Options::dynamic_agent_loading>("EnableDynamicAgentLoading"),
    field<&Options::error_file>("ErrorFile"),
    field<&Options::error_file_to_stderr>("ErrorFileToStderr"),
    field<&Options::error_file_to_stdout>("ErrorFileToStdout"),
    field<&Options::exit_on_out_of_memory>("ExitOnOutOfMemoryError"),
    field<&Options::hash_code_mode>("hashCode"),
    field<&Options::lowest_heap_address>("HeapBaseMinAddress"),
    writable(up_to<&Options::heap_dump_gzip_level, 9>("HeapDumpGzipLevel")),
    writable(field<&Options::heap_dump_on_out_of_memory>("HeapDumpOnOutOfMemoryError")),
    writable(field<&Options::heap_dump_path>("HeapDumpPath")),
    field<&Options::explicit_gc_is_concurrent>("ExplicitGCInvokesConcurrent"),
    field<&Options::ignore_unrecognized>("IgnoreUnrecognizedVMOptions"),
    field<&Options::initial_heap_bytes>("InitialHeapSize"),
    up_to<&Options::initial_heap_percent, 100>("InitialRAMPercentage"),
    field<&Options::inlining>("Inline"),
    fact<2>("LockingMode"),
    field<&Options::log_class_loading_cause_for>("LogClassLoadingCauseFor"),
    field<&Options::management_server>("ManagementServer"),
    field<&Options::mark_snapshot_pages>("MarkSnapshotPages"),
    field<&Options::max_direct_memory_bytes>("MaxDirectMemorySize"),
    field<&Options::raise_file_limit>("MaxFDLimit"),
    field<&Options::max_heap_bytes>("MaxHeapSize"),
    kStackTraceDepth,
    field<&Options::max_jni_local_capacity>("MaxJNILocalCapacity"),
    field<&Options::max_metadata_bytes>("MaxMetaspaceSize"),
    field<&Options::memory_bytes>("MaxRAM"),
    up_to<&Options::max_heap_percent, 100>("MaxRAMPercentage"),
    up_to<&Options::small_machine_heap_percent, 100>("MinRAMPercentage"),
    field<&Options::object_alignment>("ObjectAlignmentInBytes"),
    fact<false>("OmitStackTraceInFastThrow"),
    lines<&Options::on_error>("OnError"),
    lines<&Options::on_out_of_memory>("OnOutOfMemoryError"),
    field<&Options::optimize_only>("OptimizeOnly"),
    field<&Options::perf_map>("PerfMap"),
    field<&Options::print_assembly>("PrintAssembly"),
    writable(field<&Options::print_class_histogram>("PrintClassHistogram")),
    field<&Options::print_chosen_flags>("PrintCommandLineFlags"),
    writable(field<&Options::print_concurrent_locks>("PrintConcurrentLocks")),
    field<&Options::print_all_flags>("PrintFlagsFinal"),
    field<&Options::print_initial_flags>("PrintFlagsInitial"),
    field<&Options::print_ir>("PrintIR"),
    field<&Options::print_vm_options>("PrintVMOptions"),
    field<&Options::print_warnings>("PrintWarnings"),
    field<&Options::profile_path>("Profile"),
    field<&Options::profile_event>("ProfileEvent"),
    field<&Options::profile_hertz>("ProfileHertz"),
    field<&Options::reduce_signal_usage>("ReduceSignalUsage"),
    field<&Options::finalization>("RegisterFinalizers"),
    field<&Options::max_code_bytes>("ReservedCodeCacheSize"),
    field<&Options::restore_float_mode>("RestoreMXCSROnJNICalls"),
    field<&Options::restrict_contended>("RestrictContended"),
    field<&Options::show_carrier_frames>("ShowCarrierFrames"),
    writable(field<&Options::helpful_null_messages>("ShowCodeDetailsInExceptionMessages")),
    field<&Options::show_hidden_frames>("ShowHiddenFrames"),
    field<&Options::soft_reference_millis_per_mib>("SoftRefLRUPolicyMSPerMB"),
    choice<&Options::max_stack_trace_depth, 1024U, 0U>("StackTraceInThrowable"),
    field<&Options::start_attach_listener>("StartAttachListener"),
    field<&Options::stress_collect>("StressCollect"),
    field<&Options::stress_concurrent_cycles>("StressConcurrentCycles"),
    field<&Options::stress_deoptimize>("StressDeoptimize"),
    field<&Options::stress_evacuation_failure>("StressEvacuationFailure"),
    field<&Options::stress_interval>("StressInterval"),
    field<&Options::stress_seed>("StressSeed"),
    field<&Options::stress_top_tier>("StressTopTier"),
    field<&Options::suppress_crash_report>("SuppressFatalErrorMessage"),
    kThreadStackSize,
    up_to<&Options::avx_level, 3>("UseAVX"),
    fact<true>("UseCompactObjectHeaders"),
    fact<true>("UseCompressedClassPointers"),
    fact<true>("UseCompressedOops"),
    field<&Options::use_container_support>("UseContainerSupport"),
    field<&Options::use_optimizer>("UseOptimizer"),
    field<&Options::use_perf_data>("UsePerfData"),
    field<&Options::signal_chaining>("UseSignalChaining"),
    field<&Options::use_top_tier>("UseTopTier"),
    field<&Options::verify_heap>("VerifyHeap"),
    fact<true>("VMContinuations"),
    field<&Options::write_snapshot>("WriteSnapshot"),
};

struct InertFlags {
  std::string_view type;
  std::string_view entries;
};

constexpr InertFlags kInertFlags[] = {
#include "base/options/hotspot_flags.inc"
};

// HotSpot lets these change while it runs, and they only tune it.
constexpr std::string_view kWritableInertFlags[] = {
    "G1PeriodicGCInterval", "G1PeriodicGCSystemLoadThreshold", "MaxHeapFreeRatio",
    "MinHeapFreeRatio", "SoftMaxHeapSize"};

template <auto kField>
constexpr Flag follows(std::string_view name) {
  return {name, field<kField>(name).get};
}

// HotSpot works these out at start-up, and launch scripts read them. Each gives Bromo's own figure.
constexpr Flag kDerivedFlags[] = {
    follows<&Options::processor_count>("ParallelGCThreads"),
    follows<&Options::max_heap_bytes>("MaxNewSize"),
    follows<&Options::initial_heap_bytes>("MinHeapSize"),
    follows<&Options::max_heap_bytes>("SoftMaxHeapSize"),
    // Lucene chooses its vector code by these two, and by UseAVX.
    {"MaxVectorSize",
     [](const Options& options) { return to_value(8U << std::max(options.avx_level, 1U)); }},
    {"UseFMA", [](const Options& options) { return FlagValue{options.avx_level >= 2}; }},
};

Flag inert_flag(std::string_view type, std::string_view entry) {
  const std::string_view name = entry.substr(0, entry.find('='));
  const Flag* derived = std::ranges::find(kDerivedFlags, name, &Flag::name);
  return {.name = name,
          .get = derived == std::end(kDerivedFlags) ? nullptr : derived->get,
          .is_writable = std::ranges::count(kWritableInertFlags, name) != 0,
          .type = type,
          .default_text = entry.substr(std::min(name.size() + 1, entry.size()))};
}

}  // namespace

std::span<const Flag> effective_flags() { return kFlags; }

void for_each_inert_flag(FunctionRef<void(const Flag&)> visit) {
  for (const auto& [type, entries] : kInertFlags) {
    for (const std::string_view entry : split(entries, ' ')) visit(inert_flag(type, entry));
  }
}

std::optional<Flag> look_up_inert_flag(std::string_view name) {
  const std::string wanted = format(" {}", name);
  for (const auto& [type, entries] : kInertFlags) {
    for (size_t at = entries.find(wanted); at < entries.size() - 1;
         at = entries.find(wanted, at + 1)) {
      const std::string_view rest = entries.substr(at + 1);
      const Flag flag = inert_flag(type, rest.substr(0, rest.find(' ')));
      if (flag.name == name) return flag;
    }
  }
  return std::nullopt;
}

}  // namespace bromo
