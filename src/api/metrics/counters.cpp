// The names are those that the JDK's tools look for, and the collector's have G1's meanings.
#include "api/metrics/counters.h"

#include <unistd.h>

#include "api/launch.h"
#include "api/metrics/counter_file.h"
#include "api/metrics/g1_names.h"
#include "base/mutex.h"
#include "heap/heap.h"
#include "linker/loaders/loaders.h"
#include "linker/tables/load_timer.h"
#include "runtime/compilation_statistics.h"
#include "runtime/threads/java_threads.h"
#include "threads/safepoint_statistics.h"

namespace bromo::metrics {
namespace {

using enum Counter::Unit;

struct Publication {
  int file = -1;
  std::string path;
};

constinit Mutex mutex;  // Guards these two.
constinit Publication* publication = nullptr;
constinit bool has_exited = false;

class CounterList {
 public:
  CounterList() {
    const int64_t uptime_nanos = os::nanos_since_start();
    add_launch();
    add("sun.os.hrt.frequency", kHertz, os::kNanosPerSecond);
    add("sun.os.hrt.ticks", kTicks, uptime_nanos);
    add("sun.rt.createVmBeginTime", kNone,
        (os::wall_clock_nanos() - uptime_nanos) / os::kNanosPerMilli);
    add_safepoints(uptime_nanos);
    add_memory();
    add_collectors();
    add_collector_threads();
    add_classes();
    add_threads();
    add_compilations();
  }

  std::vector<Counter> counters;

 private:
  void add(std::string name, Counter::Unit unit, uint64_t number) {
    counters.push_back({std::move(name), unit, static_cast<int64_t>(number)});
  }
  void add_text(std::string name, std::string text) {
    counters.push_back({std::move(name), kText, 0, std::move(text)});
  }

  void add_launch() {
    add_text("sun.rt.javaCommand", api::startup_property("sun.java.command"));
    add_text("java.rt.vmArgs", api::joined_vm_arguments());
    add_text("java.rt.vmFlags", api::flags_from_files);
    add_text("sun.rt.jvmCapabilities", options().disable_attach ? "0" : "1");
    for (const std::string key : {"java.home", "java.vm.info", "java.vm.name", "java.vm.vendor",
                                  "java.vm.version", "java.vm.specification.version"}) {
      add_text("java.property." + key, api::startup_property(key));
    }
  }

  void add_safepoints(int64_t uptime_nanos) {
    const SafepointStatistics safepoints = safepoint_statistics();
    add("sun.rt.safepoints", kEvents, safepoints.count);
    add("sun.rt.safepointTime", kTicks, safepoints.nanos);
    add("sun.rt.safepointSyncTime", kTicks, safepoints.stopping_nanos);
    add("sun.rt.applicationTime", kTicks, uptime_nanos - safepoints.nanos);
  }

  void add_space(const std::string& name, heap::Usage usage) {
    add(name + ".used", kBytes, usage.used);
    add(name + ".capacity", kBytes, usage.committed);
    add(name + ".minCapacity", kBytes, 0);
    add(name + ".maxCapacity", kBytes,
        usage.max == heap::Usage::kUnlimited ? usage.committed : usage.max);
  }

  void add_memory() {
    const auto current = [](heap::Pool pool) { return heap::pool_statistics(pool).current; };
    const size_t max = heap::usage().max;
    const heap::Usage eden = current(heap::Pool::kEden);
    const heap::Usage survivors = current(heap::Pool::kSurvivor);
    const heap::Usage old = current(heap::Pool::kOld);
    const size_t young_bytes = std::min(eden.committed + survivors.committed, max);
    const auto add_part = [&](const std::string& part, const char* name, heap::Usage usage) {
      add_text("sun.gc.generation." + part + ".name", name);
      add_space("sun.gc.generation." + part, usage);
    };
    add_part("0", "young", {eden.used + survivors.used, young_bytes, max});
    add("sun.gc.generation.0.spaces", kNone, 3);
    add_part("0.space.0", "eden", {eden.used, eden.committed, max});
    add_part("0.space.1", "s0", {});
    add_part("0.space.2", "s1", {survivors.used, survivors.committed, max});
    add_part("1", "old", old);
    add("sun.gc.generation.1.spaces", kNone, 1);
    // `jstat -gcutil` divides by this. Free memory is soon given back, so a share of what is
    // committed would always be near 100%.
    add_part("1.space.0", "space", {old.used, std::max(old.committed, max - young_bytes), max});
    add_space("sun.gc.metaspace", current(heap::Pool::kMetadata));
    add_space("sun.gc.compressedclassspace", current(heap::Pool::kClasses));
  }

  void add_collectors() {
    constexpr const char* kNames[heap::kCollectorCount] = {
        "G1 young collection pauses", "G1 full collection pauses", "G1 concurrent cycle pauses"};
    heap::Collection latest{};
    for (size_t number = 0; number < heap::kCollectorCount; ++number) {
      const heap::Collection last = heap::last_collection(static_cast<heap::Collector>(number));
      const std::string prefix = format("sun.gc.collector.{}.", number);
      const int64_t end = last.count == 0 ? 0 : last.end_nanos - os::start_nanos();
      add_text(prefix + "name", kNames[number]);
      add(prefix + "invocations", kEvents, last.count);
      add(prefix + "time", kTicks, last.total_delay_nanos);
      add(prefix + "lastEntryTime", kTicks, end - last.delay.nanos);
      add(prefix + "lastExitTime", kTicks, end);
      if (last.collector() != heap::Collector::kOld && last.end_nanos > latest.end_nanos)
        latest = last;
    }
    add_text("sun.gc.cause", "No GC");
    add_text("sun.gc.lastCause", latest.count == 0 ? "No GC" : cause_of(latest));
    add_text("sun.gc.policy.name", "GarbageFirst");
    add("sun.gc.policy.collectors", kNone, heap::kCollectorCount);
    add("sun.gc.policy.generations", kNone, 2);
  }

  void add_collector_threads() {
    const int64_t background = heap::cpu_nanos_of(heap::CollectorThreads::kBackground);
    const int64_t helpers = heap::cpu_nanos_of(heap::CollectorThreads::kHelpers);
    add("sun.threads.total_gc_cpu_time", kTicks, background + helpers);
    add("sun.threads.cpu_time.gc_conc_mark", kTicks, background);
    add("sun.threads.cpu_time.gc_parallel_workers", kTicks, helpers);
    // Tools add these up with the others. Bromo has no such threads.
    for (const std::string absent : {"gc_conc_refine", "gc_service", "conc_dedup", "vm"}) {
      add("sun.threads.cpu_time." + absent, kTicks, 0);
    }
  }

  void add_classes() {
    const linker::ClassCounts classes = linker::class_counts();
    add("java.cls.loadedClasses", kEvents, classes.loaded);
    add("java.cls.unloadedClasses", kEvents, classes.unloaded);
    add("java.cls.sharedLoadedClasses", kEvents, 0);
    add("java.cls.sharedUnloadedClasses", kEvents, 0);
    add("sun.cls.loadedBytes", kBytes, classes.loaded_bytes);
    add("sun.cls.unloadedBytes", kBytes, classes.unloaded_bytes);
    add("sun.cls.sharedLoadedBytes", kBytes, 0);
    add("sun.cls.sharedUnloadedBytes", kBytes, 0);
    add("sun.cls.time", kTicks, linker::LoadTimer::total_nanos());
    add("sun.cls.verifiedClasses", kEvents, linker::VerificationTimer::count());
    add("sun.cls.classVerifyTime", kTicks, linker::VerificationTimer::total_nanos());
    add("sun.cls.initializedClasses", kEvents, linker::InitializationTimer::count());
    add("sun.cls.classInitTime", kTicks, linker::InitializationTimer::total_nanos());
  }

  void add_threads() {
    const runtime::ThreadCounts threads = runtime::thread_counts();
    add("java.threads.started", kEvents, threads.started);
    add("java.threads.live", kNone, threads.live);
    add("java.threads.livePeak", kNone, threads.peak);
    add("java.threads.daemon", kNone, threads.daemons);
  }

  // The tools number a compilation for calls 1, and one for a loop 2.
  void add_attempt(const std::string& prefix, const runtime::CompilationStatistics::Attempt& last) {
    add(prefix + "Type", kNone, last.method.empty() ? 0 : last.is_osr ? 2 : 1);
    add_text(prefix + "Method", last.method.substr(0, Counter::kChangingTextLength));
  }

  void add_totals(const std::string& prefix, const runtime::CompilationStatistics::Totals& totals) {
    add(prefix + "Compiles", kEvents, totals.count);
    add(prefix + "Time", kTicks, totals.nanos);
    add(prefix + "Bytes", kBytes, totals.bytecode_length);
  }

  void add_compilations() {
    const runtime::CompilationStatistics statistics = runtime::compilation_statistics();
    add("java.ci.totalTime", kTicks, statistics.nanos());
    add("sun.ci.totalCompiles", kEvents, statistics.compiled());
    add("sun.ci.totalBailouts", kEvents, statistics.failed.count);
    add("sun.ci.totalInvalidates", kEvents, statistics.given_up);
    add("sun.ci.lastSize", kBytes, statistics.last_compiled.bytecode_length);
    add_attempt("sun.ci.last", statistics.last_compiled);
    add_attempt("sun.ci.lastFailed", statistics.last_failed);
    add_attempt("sun.ci.lastInvalidated", statistics.last_given_up);
    add_totals("sun.ci.standard", statistics.for_calls);
    add_totals("sun.ci.osr", statistics.for_loops);
    add("sun.ci.nmethodCodeSize", kBytes, statistics.instruction_bytes);
    add("sun.ci.nmethodSize", kBytes, statistics.code_bytes);
    add("sun.ci.threads", kNone, statistics.threads);
  }
};

// Null if there is no file.
Publication* open_publication() {
  const MutexLock lock{mutex};
  if (publication == nullptr && !has_exited && options().use_perf_data) {
    publication = new Publication;
    publication->file = create_counter_file(publication->path);
  }
  return publication != nullptr && publication->file >= 0 && !has_exited ? publication : nullptr;
}

}  // namespace

bool publish_counters() {
  static constinit Mutex writing_mutex;
  const MutexLock in_order{writing_mutex};
  const Publication* open = open_publication();
  if (open == nullptr) return false;
  const std::string bytes = encode_counters(CounterList{}.counters);
  if (pwrite(open->file, bytes.data(), bytes.size(), 0) == std::ssize(bytes)) return true;
  remove_counters();  // Half a file would only confuse its readers.
  return false;
}

void remove_counters() {
  const MutexLock lock{mutex};
  if (std::exchange(has_exited, true) || publication == nullptr || publication->file < 0) return;
  unlink(publication->path.c_str());
}

}  // namespace bromo::metrics
