#include "api/diagnostics/inspection.h"

#include <sys/stat.h>
#include <unistd.h>

#include <cstdlib>
#include <cstring>
#include <ctime>

#include "api/jvmti/agents.h"
#include "base/log/log_decorators.h"
#include "base/options/flags.h"
#include "base/options/vm_output.h"
#include "base/text.h"
#include "heap/heap.h"
#include "heapwalk/histogram.h"
#include "heapwalk/hprof/hprof.h"
#include "heapwalk/marking.h"
#include "heapwalk/thread_dump.h"
#include "threads/recorder_hooks.h"
#include "threads/safepoint.h"

namespace bromo::diagnostics {
namespace {

class OwnMemory final : public heapwalk::Memory {
 public:
  OwnMemory(Thread& thread, const char* reason) : stop_{thread, reason} {
    heap::finish_concurrent_work(thread);
  }

  bool read(Address from, void* to, size_t bytes) override {
    std::memcpy(to, at_address<void>(from), bytes);
    return true;
  }
  bool fetch(RegionIndex /*region*/) override { return true; }
  bool is_at_safepoint() const override { return true; }
  bool attempt(FunctionRef<void()> action) override {
    action();
    return true;
  }

 private:
  WorldStop stop_;
};

struct StoppedVm {
  StoppedVm(Thread& thread, const char* reason) : memory{thread, reason} {}

  heapwalk::ObjectSet find(Objects objects) {
    snapshot.read_heap();
    heapwalk::ObjectSet found = find_reachable(snapshot);
    if (objects == Objects::kAll) snapshot.heap.add_garbage(found);
    return found;
  }

  OwnMemory memory;
  heapwalk::Snapshot snapshot{memory};
};

// Nothing if the thread has ended since the dump. The fields are numbered as in proc_pid_stat(5).
std::optional<heapwalk::ThreadTimes> times_of(int thread_id) {
  constexpr size_t kFieldAfterName = 3;
  constexpr size_t kNiceField = 19;
  constexpr size_t kStartField = 22;
  const std::string status = read_file(format("/proc/self/task/{}/stat", thread_id)).value_or("");
  const auto fields = split(std::string_view{status}.substr(status.rfind(')') + 1), ' ');
  const int64_t cpu_nanos = os::thread_cpu_nanos(thread_id, os::CpuTime::kUserAndSystem);
  if (fields.size() <= kStartField - kFieldAfterName || cpu_nanos < 0) return std::nullopt;
  const auto number = [&](size_t field) {
    return std::strtoll(fields[field - kFieldAfterName].data(), nullptr, 10);
  };
  timespec now{};
  clock_gettime(CLOCK_BOOTTIME, &now);
  const double start =
      static_cast<double>(number(kStartField)) / static_cast<double>(sysconf(_SC_CLK_TCK));
  return heapwalk::ThreadTimes{static_cast<int>(number(kNiceField)), os::to_millis(cpu_nanos),
                               static_cast<double>(now.tv_sec) +
                                   static_cast<double>(now.tv_nsec) / os::kNanosPerSecond - start};
}

std::string path_for_out_of_memory(int gzip_level) {
  std::string path = with_process_id(std::get<std::string>(flag_value(*find_flag("HeapDumpPath"))));
  struct stat status{};
  if (!path.empty() && (stat(path.c_str(), &status) != 0 || !S_ISDIR(status.st_mode))) return path;
  if (!path.empty() && !path.ends_with('/')) path += '/';
  return format("{}java_pid{}.hprof{}", path, getpid(), gzip_level != 0 ? ".gz" : "");
}

}  // namespace

std::string print_threads(Thread& thread, bool with_synchronizers) {
  const auto dump = [&] {
    StoppedVm vm{thread, "thread dump"};
    std::optional<heapwalk::ObjectSet> live;
    if (with_synchronizers) live.emplace(vm.find(Objects::kReachable));
    return dump_threads(vm.snapshot, {.hidden_frames = options().show_hidden_frames,
                                      .live_objects = live ? &*live : nullptr});
  };
  heapwalk::ThreadDump threads = dump();
  const BlockedScope blocked{thread};
  for (heapwalk::DumpedThread& each : threads.threads) {
    if (!each.is_virtual) each.times = times_of(each.os_id);
  }
  // Analysers of thread dumps look for the time on the line before.
  return local_time() + '\n' + format_thread_dump(threads, {.synchronizers = with_synchronizers});
}

std::string print_histogram(Thread& thread, Objects objects) {
  StoppedVm vm{thread, "class histogram"};
  return format_histogram(count_by_class(vm.snapshot.heap, vm.find(objects)));
}

void print_state(Thread& thread) {
  write_text(vm_output(), print_threads(thread, load_relaxed(options().print_concurrent_locks)));
  if (load_relaxed(options().print_class_histogram)) {
    write_text(vm_output(), print_histogram(thread, Objects::kReachable));
  }
  jvmti::request_data_dump(thread);
}

void with_stopped_vm(Thread& thread, const char* reason,
                     FunctionRef<void(heapwalk::Snapshot&)> read) {
  StoppedVm vm{thread, reason};
  read(vm.snapshot);
}

DumpResult dump_heap(Thread& thread, const DumpRequest& request) {
  const int64_t start = os::monotonic_nanos();
  OutputFile file{request.path, request.if_exists};
  std::string caveats;
  if (file.status()) {
    StoppedVm vm{thread, "heap dump"};
    write_hprof(vm.snapshot, vm.find(request.objects), file, request.gzip_level);
    for (const std::string& caveat : vm.snapshot.caveats) caveats += '\n' + caveat;
  }
  if (const BlockedScope blocked{thread}; !file.commit()) return {false, file.status().message()};
  notify_recorder(
      recorder_hooks.heap_dumped, thread,
      HeapDumpReport{request.path, file.size(), request.gzip_level,
                     request.if_exists == IfExists::kReplace, request.is_for_out_of_memory},
      start);
  const double seconds = static_cast<double>(os::monotonic_nanos() - start) / os::kNanosPerSecond;
  return {true, format("Heap dump file created [{} bytes in {:.3f} secs]{}", file.size(), seconds,
                       caveats)};
}

void dump_heap_on_out_of_memory(Thread& thread, std::string_view message) {
  static constinit bool has_dumped = false;
  if (!load_relaxed(options().heap_dump_on_out_of_memory)) return;
  // Another thread that runs out meanwhile must not end the process before the dump is whole.
  const ThreadListScope turn{thread};
  if (std::exchange(has_dumped, true)) return;
  const auto level = static_cast<int>(load_relaxed(options().heap_dump_gzip_level));
  const DumpRequest request{
      .path = path_for_out_of_memory(level), .gzip_level = level, .is_for_out_of_memory = true};
  print(vm_output(), "java.lang.OutOfMemoryError: {}\nDumping heap to {} ...\n", message,
        request.path);
  print(vm_output(), "{}\n", dump_heap(thread, request).message);
}

}  // namespace bromo::diagnostics
