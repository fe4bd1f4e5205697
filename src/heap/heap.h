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
Address claim_roots(Thread& owner, Address fp);

// Once the VM can attach threads.
void start_background_thread();

// The three kinds of collection, and the two ways in which they hold the program up. Young and old
// ones run beside it; a stall is the wait of one thread that could not allocate.
enum class Collector : uint8_t { kYoung, kFull, kOld, kPauses, kStalls };
inline constexpr size_t kCollectorCount = 5;

// Of a young, old or full collection.
const char* name_of(Collector collector);

// What the collector needs of later layers. Each runs on a running thread, reaches no safepoint,
// and may be left null. Fill them in before the first class is loaded.
struct Hooks {
  // The functions of code/code_roots.h.
  void (*visit_movable_constants)(FunctionRef<bool(Ref&)> visit);
  void (*find_movable_constants)(FunctionRef<bool(Ref)> is_movable);
  void (*pass_over_live_code)(FunctionRef<bool(Ref)> is_live);
  void (*mark_from_code)(bool has_run_meanwhile, FunctionRef<bool(Ref)> is_live,
                         FunctionRef<Ref(Ref)> mark);
  void (*sweep_code)(FunctionRef<bool(Ref)> is_live);
  void (*visit_all_constants)(FunctionRef<void(Ref&)> visit);

  // The classes that are roots of marking, such as the boot loader's. One that has no
  // mirror yet is ignored.
  //
  // Besides a mirror's fields and statics, the collector follows its class's `super`, `interfaces`,
  // `component` and `array_class`. It updates `Class::mirror` itself.
  void (*visit_root_classes)(FunctionRef<void(const Class&)> visit);

  // Unloading, after `sweep_code` and once dead weak roots are null. The first finds the classes
  // whose mirrors are not live. Each of the others does a little, until it returns false: the
  // second removes what still leads to them, and after a pause the third frees them.
  void (*unlink_dead_classes)(FunctionRef<bool(Ref)> is_live);
  bool (*forget_dead_classes)();
  bool (*free_dead_classes)();

  // After each collection, pause and stall, once its statistics are final. This one may be set at
  // any time.
  void (*collection_ended)(Collector collector);
};

extern Hooks hooks;

// Where the collector finds the fields of java.lang.ref.Reference and SoftReference. The linker
// sets them before the first instance of each is made.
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
  kLastResort,      // The same, before OutOfMemoryError.
  kFragmentation,   // There is room for a large object, but no run of addresses.
  kStress,
};

const char* name_of(Cause cause);

// A full collection. Dead references are on the pending list when it returns.
void collect(Thread& thread, Cause cause);
// The same with an old cycle, which other threads need not wait for.
void collect_old(Thread& thread, Cause cause);

// For a thread that has stopped the world and is about to read the heap without barriers.
// Afterwards no object is forwarded, and each reference leads to an object that may be kept.
void finish_concurrent_work(Thread& thread);

// Every live object, and perhaps some dead ones. The world is stopped, and `visit` reaches no
// safepoint.
void for_each_object(FunctionRef<void(Ref)> visit);

// --- The references that the collector has cleared, chained through `discovered`.

bool has_pending_references();
Handle take_pending_references(Thread& thread);
// Blocks the running thread until there are some.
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

// The last three lie outside the heap, and shrink when it is collected.
enum class Pool : uint8_t { kYoung, kOld, kMetadata, kClasses, kCode };
inline constexpr size_t kPoolCount = 5;

struct PoolStatistics {
  Usage current;
  Usage peak;
  Usage after_collection;
};

PoolStatistics pool_statistics(Pool pool);
void reset_peak_usage(Pool pool);

struct CollectorStatistics {
  uint64_t count;
  int64_t total_nanos;

  // Of the latest collection. Times are monotonic, and pools are indexed by `Pool`.
  int64_t start_nanos;
  int64_t end_nanos;
  Cause cause;
  uint32_t thread_count;
  Usage before[kPoolCount];
  Usage after[kPoolCount];
};

CollectorStatistics collector_statistics(Collector collector);

// By all threads, those that have ended included. Buffers count when they are handed out.
uint64_t total_allocated_bytes();

// Whether the address lies in the heap's reservation, for the crash report.
bool contains(Address address);

}  // namespace bromo::heap
