// Threads as they stood: their stacks, their locks, and what they wait for.
#pragma once

#include <memory>

#include "heapwalk/objects/heap_reader.h"
#include "heapwalk/objects/object_reader.h"
#include "heapwalk/threads/roots.h"
#include "layout/frames/cautious_walker.h"
#include "layout/frames/held_monitors.h"
#include "layout/frames/thread_status.h"

namespace bromo::heapwalk {

struct StackEntry {
  TraceEntry place;
  CodeKind tier;
  const Scope* scope;
  std::optional<Frame> frame;  // Absent if it is between safepoints.

  bool is_inlined() const { return scope != nullptr && scope->caller != Scope::kOutermost; }
};

enum class Awaiting : uint8_t { kNothing, kEntry, kNotification, kPermit };

// A virtual thread has a view of its own, also while it is mounted.
struct ThreadView {
  Ref object;  // The java.lang.Thread. Null for a thread of the VM's own, such as a compiler.
  std::string name;
  int64_t id = 0;
  int os_id = 0;  // 0 for a virtual thread.
  Address address = 0;
  JavaThreadStatus status = JavaThreadStatus::kRunnable;
  int32_t priority = 0;
  bool is_daemon = false;
  bool is_virtual = false;
  int64_t mounted_id = 0;  // Of the virtual thread that it carries.

  std::vector<StackEntry> stack;  // Newest first.
  bool is_between_safepoints = false;
  bool is_stack_cut = false;  // Older frames could not be read.
  size_t stack_bytes = 0;
  const ThreadRegisters* registers = nullptr;

  std::vector<HeldMonitor> monitors;  // Resolved. The depth is -1 if no frame is known for one.
  Ref blocker;
  Awaiting awaiting = Awaiting::kNothing;

  std::vector<Root> roots_outside_frames;  // Unresolved.
  std::shared_ptr<const void> storage;     // What the frames point into.

  // Unresolved.
  std::vector<Root> find_roots(Memory& memory, Caveats& caveats) const;
};

// Fills in what the java.lang.Thread itself says: its name, id, status and so on.
void read_thread_object(ObjectReader& reader, Address thread, ThreadView& view);

// Those that the operating system runs, oldest first, each carrier before its virtual thread.
std::vector<ThreadView> read_threads(Memory& memory, HeapReader& heap, Caveats& caveats);

// The virtual threads among `objects` that have started, and wait for a carrier or for an event.
std::vector<ThreadView> read_unmounted_threads(Memory& memory, HeapReader& heap,
                                               const ObjectSet& objects);

}  // namespace bromo::heapwalk
