// What becomes of a recording when the VM ends, or is in trouble.
#include <sys/uio.h>
#include <unistd.h>

#include "api/jfr/events/execution_samples.h"
#include "api/jfr/events/old_objects.h"
#include "api/jfr/jfr.h"
#include "api/jfr/module/recorder.h"
#include "api/jfr/store/chunks.h"
#include "api/jfr/store/event.h"
#include "base/options/vm_output.h"
#include "heapwalk/flight_recovery.h"

namespace bromo::jfr {
namespace {

// After a crash, other threads may free a buffer that is being read.
class UnsafeMemory final : public heapwalk::Memory {
 public:
  bool read(Address from, void* to, size_t bytes) override {
    const iovec local{to, bytes};
    const iovec remote{at_address<void>(from), bytes};
    return process_vm_readv(getpid(), &local, 1, &remote, 1, 0) == static_cast<ssize_t>(bytes);
  }
  bool fetch(RegionIndex /*region*/) override { return false; }
  bool attempt(FunctionRef<void()> action) override { return action(), true; }
};

bool records() { return recorder_is_awake() && is_recording(); }

// The names are those that scripts look for.
void write_dump(const char* kind) {
  const std::string_view folder = dump_folder();
  OutputFile file{format("{}{}hs_{}_pid{}.jfr", folder, folder.empty() ? "" : "/", kind, getpid()),
                  IfExists::kReplace};
  UnsafeMemory memory;
  if (!heapwalk::recover_recording(memory, file)) return;
  const Status status = file.commit();
  print(vm_errors(), "{}\n",
        status ? "The flight recording is in " + file.path()
               : "The flight recording is not dumped: " + status.message());
}

void emit_reason(const char* reason) {
  emit(Type::kDumpReason, Interval::now(), {{"reason", reason}, {"recordingId", -1}});
}

}  // namespace

void announce_shutdown(Thread& thread, const char* reason) {
  if (records()) emit(thread, Type::kShutdown, Interval::now(), {{"reason", reason}});
}

void finish_at_halt(Thread& thread) {
  if (!records()) return;
  mark_final();
  end_recording(thread);
}

void dump_on_out_of_memory(Thread& thread) {
  if (!records()) return;
  if (is_enabled(Type::kOldObjectSample)) emit_old_objects(thread, INT64_MAX, false);
  collect_samples();
  emit_reason("Out of Memory");
  with_chunk_at_rest(thread, [] { write_dump("oom"); });
}

void dump_on_crash() {
  if (!records()) return;
  if (store_seems_free()) emit_reason("Crash");
  store_relaxed(flight_record().recent_ticks, ticks_now());
  write_dump("err");
  abandon_chunk();
}

}  // namespace bromo::jfr
