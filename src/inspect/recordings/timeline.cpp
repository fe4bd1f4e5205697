#include "inspect/recordings/timeline.h"

#include <algorithm>

#include "base/os/os.h"
#include "inspect/io/size_text.h"
#include "inspect/io/terminal.h"
#include "inspect/recordings/chunk.h"
#include "inspect/recordings/stack_names.h"

namespace bromo::inspect {
namespace {

using jfr::Value;

constexpr int64_t kMaxSlices = 5000;
constexpr double kLongestNanos = 1e18;
constexpr int64_t kShortestSliceNanos = 10 * os::kNanosPerMilli;

// Which event a profile is made of, and its fields. One without a weight counts samples.
struct ProfileSource {
  std::string_view event;
  const char* name;
  const char* thread;
  const char* weight;
};

constexpr ProfileSource kProfileSources[] = {
    {"jdk.ExecutionSample", "Running Java code", "sampledThread"},
    {"jdk.CPUTimeSample", "CPU time", "eventThread"},
    {"jdk.NativeMethodSample", "In native methods", "sampledThread"},
    {"jdk.ObjectAllocationSample", "Allocations", "eventThread", "weight"},
};

// 10, 20, 50, 100 ms and so on.
int64_t choose_slice_nanos(int64_t duration) {
  for (int64_t power = kShortestSliceNanos;; power *= 10) {
    for (const int64_t nanos : {power, 2 * power, 5 * power}) {
      if (duration / nanos < kMaxSlices) return nanos;
    }
  }
}

// Damage may give any number, or none.
double clamped(double value, double most) { return value > 0 ? std::min(value, most) : 0; }
uint64_t amount_of(Value bytes) { return std::max<int64_t>(bytes.integer(), 0); }

// Adds up the rows from `start` on that have the same key.
template <typename Row, typename Key, typename Add>
void merge_alike(std::vector<Row>& rows, size_t start, Key key, Add add) {
  std::ranges::sort(std::span{rows}.subspan(start), {}, key);
  size_t end = start;
  for (const Row& row : std::span{rows}.subspan(start)) {
    if (end != start && key(rows[end - 1]) == key(row)) {
      add(rows[end - 1], row);
    } else {
      rows[end++] = row;
    }
  }
  rows.resize(end);
}

class TimelineBuilder {
 public:
  TimelineBuilder(std::string_view name, std::span<const jfr::ChunkExtent> chunks) {
    int64_t end_nanos = 0;
    for (const jfr::ChunkExtent& chunk : chunks) {
      start_nanos_ = std::min(start_nanos_, chunk.start_nanos);
      end_nanos = std::max(end_nanos, chunk.start_nanos + chunk.duration_nanos);
    }
    duration_nanos_ = static_cast<double>(end_nanos - start_nanos_);
    timeline_.file = name;
    timeline_.start_millis = start_nanos_ / os::kNanosPerMilli;
    timeline_.slice_nanos = choose_slice_nanos(end_nanos - start_nanos_);
    timeline_.slice_count = (end_nanos - start_nanos_) / timeline_.slice_nanos + 1;
    for (const ProfileSource& source : kProfileSources)
      timeline_.profiles.push_back({source.name, source.weight != nullptr ? "bytes" : "samples"});
  }

  void add(jfr::Chunk& chunk) {
    chunk_ = &chunk;
    names_.emplace(timeline_.stacks);
    std::vector<size_t> earlier_samples;
    for (const SampledProfile& profile : timeline_.profiles)
      earlier_samples.push_back(profile.samples.size());
    const size_t earlier_waits = timeline_.locks.size();

    chunk.for_each_event([&](std::string_view type) { return handler_of(type); });

    for (size_t index = 0; index < earlier_samples.size(); ++index) {
      merge_alike(
          timeline_.profiles[index].samples, earlier_samples[index],
          [](const Sample& sample) {
            return std::tuple{sample.slice, sample.stack, sample.thread};
          },
          [](Sample& sum, const Sample& more) { sum.weight += more.weight; });
    }
    merge_alike(
        timeline_.locks, earlier_waits,
        [](const LockWait& wait) {
          return std::tuple{wait.first, wait.last, wait.stack, wait.thread, wait.owner};
        },
        [](LockWait& sum, const LockWait& more) {
          ++sum.count;
          sum.nanos += more.nanos;
          sum.longest_nanos = std::max(sum.longest_nanos, more.longest_nanos);
        });
  }

  Timeline finish(heapwalk::Caveats& caveats) {
    std::erase_if(timeline_.profiles,
                  [](const SampledProfile& profile) { return profile.samples.empty(); });
    for (const auto& [slice, load] : loads_)
      timeline_.cpu.push_back({slice, load.process / load.count, load.machine / load.count});
    for (const auto& [slice, use] : heap_) timeline_.heap.push_back(use);
    for (auto& [slice, entry] : pauses_) {
      if (const auto cause = causes_.find(entry.collection); cause != causes_.end())
        entry.pauses.cause += format(" ({})", cause->second);
      timeline_.pauses.push_back(std::move(entry.pauses));
    }
    if (lost_bytes_ != 0)
      caveats.push_back(
          format("The JVM dropped {} of events while it recorded.", size_text(lost_bytes_)));
    return std::move(timeline_);
  }

 private:
  struct LoadSum {
    double process;
    double machine;
    double count;
  };
  struct PauseSum {
    Pauses pauses;
    int64_t collection;  // Of the longest.
  };

  jfr::Chunk::Handler handler_of(std::string_view type) {
    for (size_t index = 0; index < std::size(kProfileSources); ++index) {
      if (type == kProfileSources[index].event)
        return [this, index](Value event) { add_sample(index, event); };
    }
    constexpr std::pair<std::string_view, void (TimelineBuilder::*)(Value)> kHandlers[] = {
        {"jdk.JavaMonitorEnter", &TimelineBuilder::add_monitor_wait},
        {"jdk.ThreadPark", &TimelineBuilder::add_parking},
        {"jdk.CPULoad", &TimelineBuilder::add_load},
        {"jdk.GCHeapSummary", &TimelineBuilder::add_heap_summary},
        {"jdk.GCHeapMemoryUsage", &TimelineBuilder::add_heap_usage},
        {"jdk.GCPhasePause", &TimelineBuilder::add_pause},
        {"jdk.GarbageCollection", &TimelineBuilder::add_collection},
        {"jdk.JVMInformation", &TimelineBuilder::add_information},
        {"jdk.DataLoss", &TimelineBuilder::add_loss}};
    for (const auto& [event, handler] : kHandlers) {
      if (type == event) return std::bind_front(handler, this);
    }
    return {};
  }

  // Since the recording's start. An event may have begun before that.
  double start_of(Value event) const {
    return static_cast<double>(chunk_->extent.start_nanos - start_nanos_) +
           chunk_->nanos_at(event["startTime"].integer());
  }
  uint64_t duration_of(Value event) const {
    return static_cast<uint64_t>(
        clamped(chunk_->nanos_in(event["duration"].integer()), kLongestNanos));
  }
  Slice slice_at(double nanos) const {
    return Slice(
        clamped(nanos / static_cast<double>(timeline_.slice_nanos), timeline_.slice_count - 1));
  }
  Slice slice_of(Value event) const { return slice_at(start_of(event)); }

  void add_sample(size_t profile, Value event) {
    const ProfileSource& source = kProfileSources[profile];
    const bool is_allocation = source.weight != nullptr;
    const StackIndex stack = is_allocation
                                 ? names_->stack(event["stackTrace"], "new", event["objectClass"])
                                 : names_->stack(event["stackTrace"]);
    timeline_.profiles[profile].samples.push_back(
        {slice_of(event), stack, names_->thread(event[source.thread]),
         is_allocation ? amount_of(event[source.weight]) : 1});
  }

  void add_wait(Value event, Value lock_class, Value owner) {
    const double start = start_of(event);
    const uint64_t duration = duration_of(event);
    const double end = start + static_cast<double>(duration);
    const auto recorded =
        static_cast<uint64_t>(clamped(end, duration_nanos_) - clamped(start, duration_nanos_));
    timeline_.locks.push_back({slice_at(start), slice_at(end),
                               names_->stack(event["stackTrace"], "lock", lock_class),
                               names_->thread(event["eventThread"]),
                               owner ? names_->thread(owner) : NameIndex{}, 1, recorded, duration});
  }

  void add_monitor_wait(Value event) {
    add_wait(event, event["monitorClass"], event["previousOwner"]);
  }

  // A thread that awaits a condition, a queue or a future is idle, and contends for nothing.
  void add_parking(Value event) {
    const std::string blocker = jfr::name_of_class(event["parkedClass"]);
    if (blocker.starts_with("java.util.concurrent.locks.") &&
        !blocker.ends_with("$ConditionObject"))
      add_wait(event, event["parkedClass"], {});
  }

  void add_load(Value event) {
    LoadSum& sum = loads_[slice_of(event)];
    sum.process += clamped(event["jvmUser"].real() + event["jvmSystem"].real(), 1);
    sum.machine += clamped(event["machineTotal"].real(), 1);
    ++sum.count;
  }

  void add_heap_use(Slice slice, uint64_t used, uint64_t committed) {
    HeapUse& use = heap_.try_emplace(slice, HeapUse{slice, used}).first->second;
    use = {slice, std::min(use.least_used, used), std::max(use.most_used, used),
           std::max(use.committed, committed)};
  }

  void add_heap_summary(Value event) {
    add_heap_use(slice_of(event), amount_of(event["heapUsed"]),
                 amount_of(event["heapSpace"]["committedSize"]));
  }

  void add_heap_usage(Value event) {
    add_heap_use(slice_of(event), amount_of(event["used"]), amount_of(event["committed"]));
  }

  void add_pause(Value event) {
    const Slice slice = slice_of(event);
    const uint64_t nanos = duration_of(event);
    auto& [pauses, collection] = pauses_.try_emplace(slice, PauseSum{{slice}}).first->second;
    ++pauses.count;
    pauses.nanos += nanos;
    if (nanos < pauses.longest_nanos) return;
    pauses.longest_nanos = nanos;
    pauses.cause = event["name"].text();
    collection = event["gcId"].integer();
  }

  void add_collection(Value event) {
    causes_[event["gcId"].integer()] =
        format("{}: {}", event["name"].text(), event["cause"].text());
  }

  void add_information(Value event) {
    timeline_.vm = event["jvmName"].text();
    timeline_.command = event["javaArguments"].text();
  }

  void add_loss(Value event) { lost_bytes_ += amount_of(event["amount"]); }

  Timeline timeline_{};
  int64_t start_nanos_ = INT64_MAX;
  double duration_nanos_;
  std::map<Slice, LoadSum> loads_;
  std::map<Slice, HeapUse> heap_;
  std::map<Slice, PauseSum> pauses_;
  std::unordered_map<int64_t, std::string> causes_;  // By the id of the collection.
  uint64_t lost_bytes_ = 0;

  const jfr::Chunk* chunk_ = nullptr;  // The one being added, and the names in it.
  std::optional<jfr::StackNames> names_;
};

}  // namespace

std::optional<Timeline> read_timeline(std::string_view recording, std::string_view name,
                                      heapwalk::Caveats& caveats) {
  const std::vector<jfr::ChunkExtent> extents = jfr::find_chunks(recording, name, caveats);
  if (extents.empty()) return std::nullopt;
  TimelineBuilder builder{name, extents};
  bool has_events = false;
  for (size_t index = 0; index < extents.size(); ++index) {
    show_progress("Reading the recording", extents[index].offset, recording.size());
    jfr::Chunk chunk{extents[index]};
    builder.add(chunk);
    has_events |= chunk.has_metadata();
    if (const std::string complaint = chunk.complaint(); !complaint.empty())
      caveats.push_back(format("Chunk {} of {} in {}, at byte {:L}, {}.", index + 1, extents.size(),
                               name, chunk.extent.offset, complaint));
  }
  return has_events ? std::optional{builder.finish(caveats)} : std::nullopt;
}

}  // namespace bromo::inspect
