// The Java heap as the rest of the VM sees it. docs/collector.md explains how it works.
#pragma once

#include "base/status.h"
#include "layout/code/code.h"
#include "threads/thread.h"

namespace bromo::heap {

inline constexpr size_t kMaxHeapBytes = 128 * kGiB;
inline constexpr size_t kMinHeapBytes = 2 * kMiB;

// Reserves `options().max_heap_bytes`, before the first Thread::attach.
Status initialize();

// For the hooks of threads/stubs.h.
void attach_thread(Thread& thread);
void detach_thread(Thread& thread);
Address process_stack(Thread& owner, Address fp);

// Call this once the VM can attach threads.
void start_background_thread();

// Young collections and old cycles run beside the program.
enum class Collector : uint8_t { kYoung, kFull, kOld };
inline constexpr size_t kCollectorCount = 3;

struct Collection;

// What the collector needs of later layers. Each hook runs on a running thread, reaches no
// safepoint, and may be left null. Fill them in before the first class is loaded.
struct Hooks {
  // The functions of code/code_roots.h.
  void (*visit_movable_constants)(FunctionRef<bool(Ref&)> visit);
  void (*find_movable_constants)(FunctionRef<bool(Ref)> is_movable);
  void (*pass_over_live_code)(FunctionRef<bool(Ref)> is_live);
  void (*mark_from_code)(bool has_run_meanwhile, FunctionRef<bool(Ref)> is_live,
                         FunctionRef<Ref(Ref)> mark);
  void (*sweep_code)(FunctionRef<bool(Ref)> is_live);
  void (*visit_all_constants)(FunctionRef<void(Ref&)> visit);

  // Visits the classes that are roots of marking, such as the boot loader's. A class that has no
  // mirror yet is ignored.
  //
  // Besides a mirror's fields and statics, the collector follows its class's `super`, `interfaces`,
  // `component` and `array_class`. It updates `Class::mirror` itself.
  void (*visit_root_classes)(FunctionRef<void(const Class&)> visit);

  // Class unloading, after `sweep_code` and once dead weak roots are null. `unlink_dead_classes`
  // finds the classes whose mirrors are not live. The other two hooks each do a little, until they
  // return false: `forget_dead_classes` removes what still leads to the dead classes, and after a
  // pause `free_dead_classes` frees them.
  void (*unlink_dead_classes)(FunctionRef<bool(Ref)> is_live);
  bool (*forget_dead_classes)();
  bool (*free_dead_classes)();

  // After each collection and the pause that it ended in. One thread at a time calls it, in order.
  void (*collection_ended)(const Collection& collection);
};

extern Hooks hooks;

// Where the collector finds the fields of java.lang.ref.Reference and SoftReference. The linker
// sets the offsets before the first instance of each class is made.
struct ReferenceLayout {
  uint32_t referent;
  uint32_t next;
  uint32_t discovered;

  const Class* soft_reference;
  uint32_t soft_timestamp;
  uint32_t soft_clock;  // A static field.
};

extern ReferenceLayout reference_layout;

enum class Cause : uint8_t {
  kAllocation,
  kOldGrowth,
  kExternalResources,  // Dead objects may be holding memory or files outside the heap.
  kIdle,
  kExplicit,        // System.gc.
  kMetadataGrowth,  // See collect_if_metadata_has_grown.
  kMetadataFull,    // Also clears soft references.
  kLastResort,      // Also clears soft references; the last try before OutOfMemoryError.
  kFragmentation,   // There is room for a large object, but no run of addresses.
  kStress,
};

// Runs a full collection. Dead references are on the pending list when it returns.
void collect(Thread& thread, Cause cause);
// Like `collect`, but runs a concurrent old cycle, which other threads need not wait for.
void collect_old(Thread& thread, Cause cause);

// Finishes any evacuation and marking, for a thread that has stopped the world and is about to read
// the heap without barriers. Afterwards no object is forwarded, and each reference leads to an
// object that may be kept.
void finish_concurrent_work(Thread& thread);

// Visits every live object, and perhaps some dead ones. The world is stopped, and `visit` reaches
// no safepoint.
void for_each_object(FunctionRef<void(Ref)> visit);

// --- The references that the collector has cleared, chained through `discovered`.

bool has_pending_references();
Handle take_pending_references(Thread& thread);
// Blocks the running thread until the pending list is not empty.
void wait_for_pending_references(Thread& thread);

// --- Statistics. Any thread may ask.

struct Usage {
  static constexpr size_t kUnlimited = SIZE_MAX;

  size_t used;
  size_t committed;
  size_t max;
};

// For Runtime: totalMemory is `committed`, and freeMemory is `committed - used`.
Usage usage();

// Eden is all that has been allocated since the last young or full collection began, large objects
// too. kMetadata, kClasses and kCode lie outside the heap, and shrink when the heap is collected.
enum class Pool : uint8_t { kEden, kSurvivor, kOld, kMetadata, kClasses, kCode };
inline constexpr size_t kPoolCount = 6;
constexpr bool is_in_heap(Pool pool) { return pool <= Pool::kOld; }

struct PoolStatistics {
  Usage current;
  Usage peak;
  Usage after_collection;
};

PoolStatistics pool_statistics(Pool pool);
void reset_peak_usage(Pool pool);

// Time for which the collector has held the program up: in a pause, or with at least one thread
// stalled for want of memory.
struct Delay {
  int64_t nanos;
  // What the process used meanwhile. Measured only for -Xlog:gc+cpu.
  int64_t user_nanos;
  int64_t system_nanos;
  bool has_stall;
};

// The unit in which the collector's work is reported. Each moment of delay belongs to exactly one.
struct Collection {
  enum class Kind : uint8_t {
    kYoung,
    kSnapshot,  // A young collection that begins an old cycle.
    kMixed,     // A young collection that also empties a batch of old regions.
    kRemark,    // An old cycle's first pause of its own, which ends marking.
    kCleanup,   // Its other pauses, and the freeing of regions in which nothing lives.
    kFull,
  };

  Collector collector() const {
    if (kind == Kind::kFull) return Collector::kFull;
    return kind == Kind::kRemark || kind == Kind::kCleanup ? Collector::kOld : Collector::kYoung;
  }
  // Whether `after` says what is alive in the pool.
  bool has_collected(Pool pool) const {
    if (pool == Pool::kOld)
      return kind == Kind::kMixed || kind == Kind::kCleanup || kind == Kind::kFull;
    return is_in_heap(pool) && collector() != Collector::kOld;
  }

  Kind kind;
  Cause cause;
  uint32_t thread_count;
  uint64_t id;  // Counts all kinds together. An old cycle has one, which follows its snapshot's.
  // Monotonic. The parts of an old cycle start where its marking did.
  int64_t start_nanos;
  int64_t end_nanos;
  Delay delay;
  // By `Pool`. What the program allocates meanwhile is in neither, but in the next one's `before`.
  Usage before[kPoolCount];
  Usage after[kPoolCount];

  // The totals of this collection's collector so far, this collection included.
  uint64_t count;
  int64_t total_delay_nanos;
};

// All zeros before the first.
Collection last_collection(Collector collector);

// The processor time of the background thread, or of all the threads that help it and the pauses.
enum class CollectorThreads : uint8_t { kBackground, kHelpers };
int64_t cpu_nanos_of(CollectorThreads threads);

// The bytes allocated by all threads, ended ones included. A TLAB counts when it is handed out.
uint64_t total_allocated_bytes();

// Whether the address lies in the heap's reservation, for the crash report.
bool contains(Address address);

}  // namespace bromo::heap
