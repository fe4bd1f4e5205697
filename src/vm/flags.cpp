#include "vm/flags.h"

#include <algorithm>
#include <charconv>
#include <cstdlib>

#include "base/format.h"
#include "base/text.h"

namespace bromo::vm {
namespace {

struct Switch {
  std::string_view name;
  bool Options::* field;
};

constexpr Switch kSwitches[] = {
    {"BackgroundCompilation", &Options::background_compilation},
    {"CrashOnOutOfMemoryError", &Options::crash_on_out_of_memory},
    {"ExitOnOutOfMemoryError", &Options::exit_on_out_of_memory},
    {"PerfMap", &Options::perf_map},
    {"ReduceSignalUsage", &Options::reduce_signal_usage},
    {"RegisterFinalizers", &Options::finalization},
    {"ShowCodeDetailsInExceptionMessages", &Options::helpful_null_messages},
    {"ShowHiddenFrames", &Options::show_hidden_frames},
    {"StressCollect", &Options::stress_collect},
    {"StressDeoptimize", &Options::stress_deoptimize},
    {"UseContainerSupport", &Options::use_container_support},
    {"UseOptimizer", &Options::use_optimizer},
    {"VerifyHeap", &Options::verify_heap},
};

// The switches that are not simply a field.
struct ComputedSwitch {
  std::string_view name;
  void (*set)(Options& options, bool on);
};

constexpr ComputedSwitch kComputedSwitches[] = {
    {"DisableExplicitGC", [](Options& options, bool on) { options.explicit_gc = !on; }},
    {"StackTraceInThrowable",
     [](Options& options, bool on) {
       options.max_stack_trace_depth = on ? Options{}.max_stack_trace_depth : 0;
     }},
    // It counts wherever it stands, so the parser has already looked for it.
    {"IgnoreUnrecognizedVMOptions", [](Options& /*options*/, bool /*on*/) {}},
};

template <typename Number>
bool read_number(std::string_view text, Number& field) {
  const auto value = parse_size(text);
  if (!value || *value > std::numeric_limits<Number>::max()) return false;
  field = static_cast<Number>(*value);
  return true;
}

bool read_percent(std::string_view text, double& field) {
  const std::string terminated{text};
  char* end = nullptr;
  field = std::strtod(terminated.c_str(), &end);
  return !text.empty() && *end == 0 && field >= 0 && field <= 100;
}

bool read_property(std::string_view text, Settings& settings, const char* key) {
  const auto value = parse_size(text);
  if (value) settings.options.properties.emplace_back(key, format("{}", *value));
  return value.has_value();
}

template <auto kField>
bool number_option(Settings& settings, std::string_view text) {
  return read_number(text, settings.options.*kField);
}

template <auto kField>
bool text_option(Settings& settings, std::string_view text) {
  settings.options.*kField = text;
  return true;
}

struct Setting {
  std::string_view name;
  bool (*set)(Settings& settings, std::string_view text);  // False if the value is malformed.
};

constexpr Setting kSettings[] = {
    {"ActiveProcessorCount",
     [](Settings& settings, std::string_view text) {
       return read_number(text == "-1" ? "0" : text, settings.processor_count);
     }},
    {"AutoBoxCacheMax",
     [](Settings& settings, std::string_view text) {
       return read_property(text, settings, "java.lang.Integer.IntegerCache.high");
     }},
    {"ErrorFile", text_option<&Options::error_file>},
    {"InitialHeapSize", number_option<&Options::initial_heap_bytes>},
    {"InitialRAMPercentage",
     [](Settings& settings, std::string_view text) {
       return read_percent(text, settings.initial_heap_percent);
     }},
    {"MaxDirectMemorySize",
     [](Settings& settings, std::string_view text) {
       return read_property(text, settings, "sun.nio.MaxDirectMemorySize");
     }},
    {"MaxHeapSize", number_option<&Options::max_heap_bytes>},
    {"MaxJavaStackTraceDepth",
     [](Settings& settings, std::string_view text) {
       uint32_t& depth = settings.options.max_stack_trace_depth;
       if (!read_number(text, depth)) return false;
       if (depth == 0) depth = INT32_MAX;
       return true;
     }},
    {"MaxRAM", [](Settings& settings,
                  std::string_view text) { return read_number(text, settings.memory_bytes); }},
    {"MaxRAMPercentage",
     [](Settings& settings, std::string_view text) {
       return read_percent(text, settings.max_heap_percent);
     }},
    {"OptimizeOnly", text_option<&Options::optimize_only>},
    {"PrintAssembly", text_option<&Options::print_assembly>},
    {"PrintIR", text_option<&Options::print_ir>},
    {"StressInterval", number_option<&Options::stress_interval>},
    {"StressSeed", number_option<&Options::stress_seed>},
    {"ThreadStackSize",
     [](Settings& settings, std::string_view text) {
       uint32_t kibibytes = 0;
       if (!read_number(text, kibibytes)) return false;
       settings.options.thread_stack_bytes = kibibytes * kKiB;
       return true;
     }},
};

// HotSpot's options that launch scripts carry. They are accepted, in either form, and do nothing.
constexpr std::string_view kWithoutEffect =
    "AlwaysActAsServerClassMachine AlwaysPreTouch ArchiveClassesAtExit AOTCache AOTMode "
    "AutoCreateSharedArchive BytecodeVerificationLocal BytecodeVerificationRemote CheckJNICalls "
    "CICompilerCount ClassUnloading ClassUnloadingWithConcurrentMark CompileCommand "
    "CompileCommandFile CompileThreshold CompileThresholdScaling CompressedClassSpaceSize "
    "ConcGCThreads CreateCoredumpOnCrash DebugNonSafepoints DisableAttachMechanism "
    "DisplayVMOutput DisplayVMOutputToStderr DisplayVMOutputToStdout DoEscapeAnalysis "
    "DontCompileHugeMethods EliminateAllocations EliminateLocks EnableDynamicAgentLoading "
    "ErrorFileToStderr ErrorFileToStdout ExplicitGCInvokesConcurrent FreqInlineSize "
    "G1HeapRegionSize G1HeapWastePercent G1MaxNewSizePercent G1MixedGCCountTarget "
    "G1MixedGCLiveThresholdPercent G1NewSizePercent G1PeriodicGCInterval G1ReservePercent "
    "G1RSetUpdatingPauseTimePercent GCPauseIntervalMillis GCTimeRatio "
    "GuaranteedSafepointInterval HeapDumpOnOutOfMemoryError HeapDumpPath InitialCodeCacheSize "
    "InitialTenuringThreshold InitiatingHeapOccupancyPercent Inline InlineSmallCode "
    "LargePageSizeInBytes LoopUnrollLimit MaxFDLimit MaxGCPauseMillis MaxHeapFreeRatio "
    "MaxInlineLevel MaxInlineSize MaxMetaspaceFreeRatio MaxMetaspaceSize MaxNewSize "
    "MaxTenuringThreshold MetaspaceSize MinHeapFreeRatio MinHeapSize MinMetaspaceFreeRatio "
    "MinRAMPercentage NativeMemoryTracking NewRatio NewSize ObjectAlignmentInBytes "
    "OmitStackTraceInFastThrow OptimizeStringConcat ParallelGCThreads ParallelRefProcEnabled "
    "PerfDisableSharedMem PreserveFramePointer PretenureSizeThreshold PrintCommandLineFlags "
    "PrintConcurrentLocks PrintGC PrintGCDetails PrintWarnings ReservedCodeCacheSize "
    "ResizePLAB ResizeTLAB RestrictContended RestrictReservedStack SegmentedCodeCache "
    "SharedArchiveFile ShenandoahGCHeuristics ShenandoahGCMode SoftMaxHeapSize "
    "SoftRefLRUPolicyMSPerMB StartAttachListener StringTableSize SurvivorRatio "
    "TargetSurvivorRatio ThreadPriorityPolicy TieredCompilation TieredStopAtLevel TLABSize "
    "TrimNativeHeapInterval TypeProfileLevel TypeProfileWidth UnlockDiagnosticVMOptions "
    "UnlockExperimentalVMOptions UseAdaptiveSizePolicy UseAVX UseCodeCacheFlushing "
    "UseCompactObjectHeaders UseCompressedClassPointers UseCompressedOops UseCondCardMark "
    "UseCountedLoopSafepoints UseDynamicNumberOfCompilerThreads UseDynamicNumberOfGCThreads "
    "UseG1GC UseGCOverheadLimit UseLargePages UseNUMA UseParallelGC UsePerfData UseSerialGC "
    "UseShenandoahGC UseSSE UseStringDeduplication UseSuperWord UseThreadPriorities UseTLAB "
    "UseTransparentHugePages UseZGC ZCollectionInterval ZGenerational ZUncommit ZUncommitDelay";

template <typename Row, size_t kCount>
const Row* find_row(const Row (&rows)[kCount], std::string_view name) {
  const Row* row = std::find_if(rows, rows + kCount, [&](const Row& r) { return r.name == name; });
  return row == rows + kCount ? nullptr : row;
}

std::string describe_unknown(std::string_view name) {
  std::vector<std::string_view> known = split(kWithoutEffect, ' ');
  for (const Switch& row : kSwitches) known.push_back(row.name);
  for (const ComputedSwitch& row : kComputedSwitches) known.push_back(row.name);
  for (const Setting& row : kSettings) known.push_back(row.name);
  const std::string_view nearest =
      *std::min_element(known.begin(), known.end(), [&](std::string_view a, std::string_view b) {
        return edit_distance(name, a) < edit_distance(name, b);
      });
  const bool is_close = edit_distance(name, nearest) <= name.size() / 3;
  return format("Unrecognized VM option '{}'{}", name,
                is_close ? format("\nDid you mean '{}'?", nearest) : "");
}

}  // namespace

std::optional<uint64_t> parse_size(std::string_view text) {
  const int base = consume(text, "0x") || consume(text, "0X") ? 16 : 10;
  uint64_t number = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number, base);
  if (error != std::errc{}) return std::nullopt;
  const std::string_view unit = text.substr(end - text.data());
  if (unit.empty()) return number;
  const size_t position = std::string_view{"kKmMgGtT"}.find(unit[0]);
  if (unit.size() > 1 || position == std::string_view::npos) return std::nullopt;
  const size_t shift = 10 * (position / 2 + 1);
  if (number > UINT64_MAX >> shift) return std::nullopt;
  return number << shift;
}

std::string apply_flag(std::string_view text, Settings& settings) {
  const bool on = consume(text, "+");
  const bool has_sign = on || consume(text, "-");
  const size_t equals = text.find('=');
  const bool has_value = equals != std::string_view::npos;
  const std::string_view name = text.substr(0, equals);

  const Switch* plain = find_row(kSwitches, name);
  const ComputedSwitch* computed = find_row(kComputedSwitches, name);
  if (plain != nullptr || computed != nullptr) {
    if (!has_sign || has_value)
      return format("Write VM option '{0}' as -XX:+{0} or -XX:-{0}", name);
    if (plain != nullptr) settings.options.*plain->field = on;
    if (computed != nullptr) computed->set(settings.options, on);
    return {};
  }
  if (const Setting* setting = find_row(kSettings, name)) {
    if (has_sign || !has_value) return format("Write VM option '{0}' as -XX:{0}=<value>", name);
    if (setting->set(settings, text.substr(equals + 1))) return {};
    return format("Improperly specified VM option '{}'", text);
  }
  const std::vector<std::string_view> accepted = split(kWithoutEffect, ' ');
  if (std::find(accepted.begin(), accepted.end(), name) != accepted.end()) return {};
  return settings.ignore_unrecognized ? std::string{} : describe_unknown(name);
}

}  // namespace bromo::vm
