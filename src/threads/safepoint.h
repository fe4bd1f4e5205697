// Handshakes and safepoints: stopping one thread, or all threads.
//
// One running thread at a time stops others; while it waits for its turn it is blocked, so objects
// may move. The scopes nest. No thread attaches or detaches while a scope lasts.
#pragma once

#include "threads/thread.h"

namespace bromo {

// Holds the thread list lock, so that no thread attaches or detaches. It stops no thread.
class ThreadListScope : Immovable {
 public:
  explicit ThreadListScope(Thread& self);
  ~ThreadListScope();
};

// Returns the head of the thread list; follow `Thread::next`. Call it only inside one of this
// file's scopes.
Thread* first_thread();
// Tells the VM's descriptor where the thread list starts.
void publish_thread_list();

// A handshake: `target` does not run while this scope lasts. The caller found `target` inside a
// ThreadListScope that still lasts.
class ThreadStop : Immovable {
 public:
  ThreadStop(Thread& self, Thread& target);
  ~ThreadStop();

 private:
  ThreadListScope list_;
  Thread* stopped_ = nullptr;
};

// A global safepoint: no other thread runs while this scope lasts.
class WorldStop : Immovable {
 public:
  // Only the collector can tolerate frames whose references are stale.
  enum class Frames : uint8_t { kUpToDate, kAsTheyAre };

  WorldStop(Thread& self, const char* reason, Frames frames = Frames::kUpToDate);
  ~WorldStop();

 private:
  ThreadListScope list_;
  Thread& self_;
  const char* reason_;
  int64_t start_nanos_ = 0;
  int64_t stopped_nanos_ = 0;
  bool is_outermost_;
};

bool world_is_stopped();

}  // namespace bromo
