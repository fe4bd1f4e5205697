// Where a reader starts that has only the VM's memory: a process seen from outside, or a core file.
#pragma once

#include <sys/ucontext.h>

#include "layout/metadata/loader.h"
#include "layout/objects/copy_forwarding.h"

namespace bromo {

class Thread;
struct CompactionRecord;
struct FlightRecord;

// At any instruction, a reference leads to its object, or to a forwarded header that does, unless
// there is a CompactionRecord.
enum class CollectorPhase : uint8_t {
  kIdle,
  kMarking,
  kEvacuating,  // Marking may be under way too.
  kCompacting,  // The start bits mark the live objects, young ones too.
};

struct HeapRecord {
  CollectorPhase phase;
  uint32_t capacity;  // How many regions have addresses.
  size_t max_bytes;
  size_t object_alignment;
  size_t reference_scale;
  const RegionKind* kinds;  // `kinds`, `regions` and `object_starts` start at kFirstRegion.
  const Region* regions;
  const uint64_t* object_starts;  // A HeapBitmap's words: where the old objects start.
  const CopyForwarding* forwarding;
  const CompactionRecord* compaction;  // Set once a compaction has been planned.
  // While this is false, the gaps in survivor regions are zeroed, like the gaps in eden.
  bool is_filling_survivors;
};

// A table of strong roots. Free slots are null.
struct RootRecord {
  const RootRecord* next;
  const Ref* slots;
  const uint32_t* slot_count;
  char name[32];
};

// What every build keeps at the start of its descriptor, so that any build can identify any other.
struct BuildIdentity {
  static constexpr uint64_t kMagic = 0x4D56'4F4D'4F52'42B7;

  uint64_t magic;
  uint64_t layout_hash;
  char java_home[496];
};

// The descriptor lies at the start of the metadata space, which comes early in a core file and so
// survives truncation.
struct VmDescriptor {
  BuildIdentity build;
  size_t committed_bytes[raw(Space::kMetadata) + 1];
  Link<Loader> boot_loader;
  Thread* const* first_thread;
  const RootRecord* first_roots;
  HeapRecord heap;
  const FlightRecord* flight_record;  // Null until Flight Recorder is used.
  const ucontext_t* crash_context;    // The registers of the thread that faulted, if one has.
};

inline VmDescriptor& vm_descriptor() {
  return *at_address<VmDescriptor>(address_space.metadata_space);
}

// A digest of the headers that describe VM memory. The build generates it.
uint64_t layout_hash();

}  // namespace bromo
