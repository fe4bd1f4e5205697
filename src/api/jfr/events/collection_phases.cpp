#include "api/jfr/events/collection_phases.h"

#include "api/jfr/events/hook_events.h"
#include "heap/roots/references.h"

namespace bromo::jfr {
namespace {

using heap::ClearingReport;
using heap::Collection;
using heap::Collector;
using heap::TraceKind;

struct PauseWork {
  ThreadIdentity thread;
  uint32_t worker;
  Interval interval;
};

constinit Mutex mutex;
[[clang::no_destroy]] constinit std::vector<ClearingReport> clearings;  // Oldest first.
[[clang::no_destroy]] constinit std::vector<PauseWork> pause_work;      // By their ends.

void emit_pause_work(const Collection& collection) {
  std::vector<PauseWork> ended;
  {
    const MutexLock lock{mutex};
    const auto later = std::ranges::find_if(pause_work, [&](const PauseWork& work) {
      return work.interval.end > ticks_at(collection.end_nanos);
    });
    ended.assign(std::move_iterator{pause_work.begin()}, std::move_iterator{later});
    pause_work.erase(pause_work.begin(), later);
  }
  for (const auto& [thread, worker, interval] : ended) {
    emit(Type::kGCPhaseParallel, interval,
         {{"eventThread", &thread},
          {"gcId", collection.id},
          {"gcWorkerId", worker},
          {"name", "Worker Total"}});
  }
}

// One pause may end an old cycle's marking and then do a full collection's, so the oldest report is
// taken. A collection during which the recorder woke may lack its report, or leave it behind.
std::optional<ClearingReport> take_clearing(const Collection& collection) {
  const TraceKind trace =
      collection.collector() == Collector::kYoung ? TraceKind::kEvacuation : TraceKind::kMarking;
  const MutexLock lock{mutex};
  std::erase_if(clearings, [&](const ClearingReport& each) {
    return each.trace == trace && each.start_nanos < collection.start_nanos;
  });
  const auto found = std::ranges::find(clearings, trace, &ClearingReport::trace);
  if (found == clearings.end() || found->end_nanos > collection.end_nanos) return std::nullopt;
  const ClearingReport report = *found;
  clearings.erase(found);
  return report;
}

void emit_reference_counts(uint64_t id, const ClearingReport& clearing) {
  constexpr std::pair<ReferenceStrength, const char*> kNames[] = {
      {ReferenceStrength::kSoft, "Soft reference"},
      {ReferenceStrength::kWeak, "Weak reference"},
      {ReferenceStrength::kFinal, "Final reference"},
      {ReferenceStrength::kPhantom, "Phantom reference"}};
  for (const auto& [strength, name] : kNames) {
    emit(Type::kGCReferenceStatistics, Interval::at(ticks_at(clearing.end_nanos)),
         {{"gcId", id}, {"type", name}, {"count", clearing.discovered[raw(strength)]}});
  }
}

}  // namespace

void emit_phases(const Collection& collection, const ThreadIdentity& thread) {
  emit_pause_work(collection);
  if (collection.kind == Collection::Kind::kRemark) return;
  const std::optional<ClearingReport> clearing = take_clearing(collection);
  if (!clearing) return;
  const Collector collector = collection.collector();
  const auto emit_phase = [&](const char* name, int64_t start, int64_t end) {
    emit(collector == Collector::kFull ? Type::kGCPhasePauseLevel1 : Type::kGCPhaseConcurrentLevel1,
         Interval::between(start, end),
         {{"eventThread", &thread}, {"gcId", collection.id}, {"name", name}});
  };
  emit_phase(collector == Collector::kYoung ? "Copy Live Objects" : "Mark Live Objects",
             collection.start_nanos, clearing->start_nanos);
  emit_phase("Process References", clearing->start_nanos, clearing->end_nanos);
  emit_phase(collector == Collector::kYoung ? "Free Regions"
             : collector == Collector::kOld ? "Unload Classes and Free Regions"
                                            : "Unload Classes and Compact",
             clearing->end_nanos, collection.end_nanos);
  emit_reference_counts(collection.id, *clearing);
}

void connect_phase_events(RecorderHooks& hooks) {
  hooks.references_cleared = [](const ClearingReport& report) {
    const MutexLock lock{mutex};
    clearings.push_back(report);
  };
  hooks.pause_work_ended = [](uint32_t worker, int64_t start) {
    if (!is_enabled(Type::kGCPhaseParallel)) return;
    ThreadIdentity thread = own_system_identity();
    const MutexLock lock{mutex};
    pause_work.push_back({std::move(thread), worker, Interval::since(start)});
  };
}

}  // namespace bromo::jfr
