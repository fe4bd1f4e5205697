#include "linker/tables/metadata_room.h"

#include "base/options/vm_output.h"
#include "base/os/os.h"
#include "heap/cycles/allocation_failure.h"
#include "heap/heap.h"
#include "heap/space/memory_limit.h"
#include "layout/metadata/metadata_limit.h"
#include "threads/recorder_hooks.h"
#include "threads/safepoint.h"

namespace bromo::linker {
namespace {

// Once the limit has refused something, the library's classes may exceed it by this much. Printing
// the error needs some of those classes.
constexpr size_t kGraceBytes = 4 * kMiB;
constinit bool has_refused = false;

bool is_cramped() { return metadata_fullness() > 0.98; }

// Notices when collections for metadata take nearly all the time, and free next to nothing.
class ThrashingWatch {
 public:
  // The world is stopped.
  bool is_thrashing_after_collection(int64_t start_nanos) {
    const int64_t now = os::monotonic_nanos();
    const int64_t useful_nanos = start_nanos - std::exchange(last_end_nanos_, now);
    const bool is_futile = is_cramped() && now - start_nanos > 9 * useful_nanos;
    futile_count_ = is_futile ? std::min(futile_count_ + 1, kMaxFutileCount) : 0;
    if (futile_count_ < kMaxFutileCount) return false;
    // A program that swallows the errors would otherwise just seem to hang.
    if (!std::exchange(has_warned_, true)) {
      warn("Metaspace is full at {} KB, and collecting does not help: see -XX:MaxMetaspaceSize",
           charged_metadata_bytes() / kKiB);
    }
    return true;
  }

 private:
  static constexpr uint32_t kMaxFutileCount = 5;

  int64_t last_end_nanos_ = 0;
  uint32_t futile_count_ = 0;
  bool has_warned_ = false;
};

constinit ThrashingWatch watch;

bool collect_and_attempt(Thread& thread, FunctionRef<bool()> attempt) {
  notify_recorder(recorder_hooks.metadata_exhausted, thread, false);
  const int64_t start_nanos = os::monotonic_nanos();
  heap::collect_old(thread, heap::Cause::kMetadataGrowth);
  if (!is_cramped() && attempt()) return true;
  // The attempt comes before the world runs again, so no other thread can take the room first.
  const WorldStop stop{thread, "collection for metadata"};
  heap::collect(thread, heap::Cause::kMetadataFull);
  return !watch.is_thrashing_after_collection(start_nanos) && attempt();
}

Thrown refuse(Thread& thread) {
  store_relaxed(has_refused, true);
  notify_recorder(recorder_hooks.metadata_exhausted, thread, true);
  return thread.raise(Error::kOutOfMemory, "Metaspace");
}

bool has_room(LoaderKind owner, size_t bytes) {
  if (owner == LoaderKind::kBoot || owner == LoaderKind::kPlatform) {
    if (load_relaxed(has_refused)) return is_within_metadata_limit(bytes, kGraceBytes);
  }
  return is_within_metadata_limit(bytes) && spares_metadata_reserve(bytes);
}

}  // namespace

Throws<void> admit_metadata(Thread& thread, LoaderKind owner, size_t bytes,
                            FunctionRef<bool()> attempt) {
  if (!heap::make_room_outside_heap(thread, bytes)) return refuse(thread);
  heap::collect_if_metadata_has_grown(thread);
  return take_metadata(thread, [&] { return has_room(owner, bytes) && attempt(); });
}

Throws<void> take_metadata(Thread& thread, FunctionRef<bool()> attempt) {
  if (attempt() || collect_and_attempt(thread, attempt)) return {};
  return refuse(thread);
}

}  // namespace bromo::linker
