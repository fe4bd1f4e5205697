// Thread dumps: plain data that outlives the snapshot, and its text in the form of `jstack`.
#pragma once

#include "heapwalk/snapshot.h"

namespace bromo::heapwalk {

struct LockUse {
  std::string relation;  // "locked", "waiting to lock", "waiting on" or "parking to wait for".
  Address address;
  std::string type;
};

struct NamedValue {
  std::string name;
  std::string value;
};

struct DumpedFrame {
  std::string place;  // As in a stack trace.
  Bci bci;
  std::string tier;
  bool is_inlined;
  std::vector<LockUse> locks;
  std::vector<NamedValue> locals;
};

// What only the kernel knows of a thread.
struct ThreadTimes {
  int niceness;
  double cpu_millis;
  double elapsed_seconds;
};

struct DumpedThread {
  std::string name;
  int64_t id;
  int os_id;
  Address address;
  bool is_daemon;
  bool is_virtual;
  int32_t priority;
  int64_t mounted_id;
  std::string state;
  std::string activity;  // What the heading of `jstack` makes of the state.
  Address newest_frame;
  std::string awaited_class;  // Empty unless it waits for another thread to initialise one.
  std::vector<std::string> native_frames;  // They are newer than the Java frames.
  std::vector<DumpedFrame> frames;
  std::vector<LockUse> other_locks;  // No frame is known for these.
  std::vector<LockUse> synchronizers;
  std::vector<std::string> notes;
  std::optional<ThreadTimes> times;
};

// A thread waits for a lock that the next one in the cycle holds.
struct DeadlockLink {
  std::string thread;
  int64_t thread_id;
  LockUse lock;
};

struct ThreadDump {
  std::string source;  // It ends the heading.
  std::vector<DumpedThread> threads;
  std::vector<std::vector<DeadlockLink>> deadlocks;
};

struct DumpOptions {
  bool hidden_frames = false;
  bool vm_threads = false;
  // With these, the dump says which java.util.concurrent locks each thread owns.
  const ObjectSet* live_objects = nullptr;
  // These two may add to what they are given.
  void (*extend_frame)(Snapshot&, const StackEntry&, DumpedFrame&) = nullptr;
  std::optional<FunctionRef<void(const ThreadView&, DumpedThread&)>> extend_thread;
};

// Without frames and locks.
DumpedThread heading_of(const ThreadView& view);

ThreadDump dump_threads(Snapshot& snapshot, const DumpOptions& options);

struct DumpStyle {
  bool tiers = false;
  bool synchronizers = false;
};

std::string format_thread_dump(const ThreadDump& dump, DumpStyle style);

const char* tier_name(CodeKind kind);

}  // namespace bromo::heapwalk
