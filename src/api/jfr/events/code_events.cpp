// The optimizer's work, code that is given up, and the code space.
#include <unordered_map>
#include <unordered_set>

#include "api/jfr/events/hook_events.h"
#include "api/jfr/events/periodic.h"
#include "base/options/options.h"
#include "classfile/opcodes.h"
#include "code/installer.h"
#include "code/space_budget.h"
#include "layout/frames/frame_walker.h"
#include "layout/metadata/profile.h"
#include "layout/metadata/trace_entry.h"
#include "runtime/compilation_statistics.h"

namespace bromo::jfr {
namespace {

constexpr const char* kCompiler = "optimizer";
constexpr int kHighestLevel = 4;  // As tools number the tiers.
constexpr const char* kCodeSpace = "CodeCache";

// Code has no room for an id. Other code may come to lie at the same place.
class CompileIds {
 public:
  uint32_t assign(const Code* code) {
    const MutexLock lock{mutex_};
    if (code != nullptr) ids_[code] = {code->method, last_ + 1};
    return ++last_;
  }

  // 0 for code that was compiled before the recorder woke, or in an earlier run.
  uint32_t find(const Code& code) {
    const MutexLock lock{mutex_};
    const auto found = ids_.find(&code);
    return found != ids_.end() && found->second.first == code.method ? found->second.second : 0;
  }

 private:
  Mutex mutex_;
  std::unordered_map<const Code*, std::pair<const Method*, uint32_t>> ids_;
  uint32_t last_ = 0;
};

CompileIds& compile_ids() {
  static auto* const instance = new CompileIds;
  return *instance;
}

size_t inlined_bytes(const Code& code) {
  std::unordered_set<const Method*> seen{code.method};
  size_t bytes = 0;
  for (const Scope& scope : code.scopes) {
    if (seen.insert(scope.method).second) bytes += scope.method->bytecode_length;
  }
  return bytes;
}

struct Phase {
  std::string_view name;
  Interval interval;
};
// They wait for their compilation's id.
thread_local std::vector<Phase> own_phases;

void on_phase(std::string_view name, int64_t start) {
  if (start == 0) return;
  if (const Interval interval = Interval::since(start);
      is_wanted(Type::kCompilerPhase, interval.duration()))
    own_phases.push_back({name, interval});
}

void on_compilation(Thread& thread, const Method& method, int32_t osr_bci, const Code* code,
                    int64_t start) {
  const uint32_t id = compile_ids().assign(code);
  const Interval interval = Interval::since(start);
  for (const Phase& phase : std::exchange(own_phases, {})) {
    emit(thread, Type::kCompilerPhase, phase.interval,
         {{"phase", phase.name}, {"compileId", id}, {"phaseLevel", 1}});
  }
  if (code == nullptr) {
    emit(thread, Type::kCompilationFailure, Interval::at(interval.end),
         {{"failureMessage", "No code for " + method.full_name()}, {"compileId", id}});
  }
  if (!is_wanted(Type::kCompilation, interval.duration())) return;
  emit(thread, Type::kCompilation, interval,
       {{"compileId", id},
        {"compiler", kCompiler},
        {"method", &method},
        {"compileLevel", kHighestLevel},
        {"succeded", code != nullptr},
        {"isOsr", osr_bci != kNotOsr},
        {"codeSize", code != nullptr ? code->instructions.size() : 0},
        {"inlinedBytes", code != nullptr ? inlined_bytes(*code) : 0}});
}

void on_deoptimization(Thread& thread, const Frame& frame, DeoptReason reason) {
  if (!is_enabled(Type::kDeoptimization)) return;
  const Scope& scope = frame.code->scopes[frame.site->scope];
  const auto opcode = static_cast<classfile::Opcode>(scope.method->bytecode.get()[scope.bci]);
  emit(thread, Type::kDeoptimization, Interval::now(),
       {{"compileId", compile_ids().find(*frame.code)},
        {"compiler", kCompiler},
        {"method", scope.method},
        {"lineNumber", line_of({scope.method, Bci{scope.bci}})},
        {"bci", scope.bci},
        {"instruction", classfile::name(opcode)},
        {"reason", deopt_reason_name(reason)},
        {"action", "make_not_entrant"}});
}

struct CodeSpace {
  CodeSpace() {
    code::for_each_code(
        [&](const Code& code) { ++(code.kind == CodeKind::kNativeWrapper ? wrappers : methods); });
  }

  size_t methods = 0;
  size_t wrappers = 0;
  Address start = address_space.code_space;
  size_t limit = code::limit_for_compiled_code();
  size_t free_bytes = limit - std::min(limit, used_bytes(Space::kCode));
};

constinit uint32_t full_count = 0;

void on_full_space(Thread& thread) {
  const CodeSpace space;
  emit(thread, Type::kCodeCacheFull, Interval::now(),
       {{"codeBlobType", kCodeSpace},
        {"startAddress", space.start},
        {"commitedTopAddress", space.start + committed_bytes(Space::kCode)},
        {"reservedTopAddress", space.start + space.limit},
        {"entryCount", space.methods + space.wrappers},
        {"methodCount", space.methods},
        {"adaptorCount", space.wrappers},
        {"unallocatedCapacity", space.free_bytes},
        {"fullCount", fetch_add(full_count, 1) + 1},
        {"codeCacheMaxCapacity", space.limit}});
}

void emit_queue_use(Thread& /*thread*/, Interval now) {
  struct Totals {
    uint64_t added, removed;
    int64_t ticks;
  };
  static constinit Totals last{};
  const runtime::CompilationStatistics all = runtime::compilation_statistics();
  const Totals before = std::exchange(last, {all.queued, all.queued - all.queue_length, now.end});
  const auto rate = [&](uint64_t count) {
    return count * os::kNanosPerSecond / std::max<int64_t>(1, now.end - before.ticks);
  };
  emit(Type::kCompilerQueueUtilization, now,
       {{"compiler", kCompiler},
        {"addedRate", rate(last.added - before.added)},
        {"removedRate", rate(last.removed - before.removed)},
        {"queueSize", all.queue_length},
        {"peakQueueSize", all.longest_queue},
        {"addedCount", last.added - before.added},
        {"removedCount", last.removed - before.removed},
        {"totalAddedCount", last.added},
        {"totalRemovedCount", last.removed},
        {"compilerThreadCount", all.threads}});
}

constexpr PeriodicEvent kEvents[] = {
    {Type::kCodeCacheConfiguration,
     [](Thread&, Interval now) {
       const size_t limit = code::limit_for_compiled_code();
       emit(Type::kCodeCacheConfiguration, now,
            {{"reservedSize", limit},
             {"minBlockLength", 1 << kCodeGranuleShift},
             {"startAddress", address_space.code_space},
             {"reservedTopAddress", address_space.code_space + limit}});
     }},
    {Type::kCodeCacheStatistics,
     [](Thread&, Interval now) {
       const CodeSpace space;
       emit(Type::kCodeCacheStatistics, now,
            {{"codeBlobType", kCodeSpace},
             {"startAddress", space.start},
             {"reservedTopAddress", space.start + space.limit},
             {"entryCount", space.methods + space.wrappers},
             {"methodCount", space.methods},
             {"adaptorCount", space.wrappers},
             {"unallocatedCapacity", space.free_bytes},
             {"fullCount", load_relaxed(full_count)}});
     }},
    {Type::kCompilerConfiguration,
     [](Thread&, Interval now) {
       emit(Type::kCompilerConfiguration, now,
            {{"threadCount", runtime::most_compiler_threads()},
             {"tieredCompilation", options().mode == ExecutionMode::kTiered},
             {"dynamicCompilerThreadCount", true}});
     }},
    {Type::kCompilerQueueUtilization, emit_queue_use},
    {Type::kCompilerStatistics,
     [](Thread&, Interval now) {
       const runtime::CompilationStatistics all = runtime::compilation_statistics();
       emit(Type::kCompilerStatistics, now,
            {{"compileCount", all.compiled()},
             {"bailoutCount", all.failed.count},
             {"invalidatedCount", all.given_up},
             {"osrCompileCount", all.for_loops.count},
             {"standardCompileCount", all.for_calls.count},
             {"osrBytesCompiled", all.for_loops.bytecode_length},
             {"standardBytesCompiled", all.for_calls.bytecode_length},
             {"nmethodsSize", all.code_bytes},
             {"nmethodCodeSize", all.instruction_bytes},
             {"peakTimeSpent", all.longest_nanos / os::kNanosPerMilli},
             {"totalTimeSpent", all.nanos() / os::kNanosPerMilli}});
     }},
};

}  // namespace

void connect_code_events(RecorderHooks& hooks) {
  hooks.compiled = on_compilation;
  hooks.compiler_phase_ended = on_phase;
  hooks.deoptimizing = on_deoptimization;
  hooks.code_space_full = on_full_space;
}

PeriodicEvents code_periodic_events() { return kEvents; }

}  // namespace bromo::jfr
