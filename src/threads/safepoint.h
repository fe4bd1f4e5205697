// Stopping one thread, or all of them.
//
// One running thread at a time stops others; while it waits for its turn it is blocked, so objects
// may move. The scopes nest. No thread attaches or detaches while one lasts.
#pragma once

#include "threads/thread.h"

namespace bromo {

// Keeps the list of threads as it is, and stops nobody.
class ThreadListScope : Immovable {
 public:
  explicit ThreadListScope(Thread& self);
  ~ThreadListScope();
};

// The first of all threads; follow `Thread::next`. Inside one of this file's scopes.
Thread* first_thread();
// Tells the VM's descriptor where that list starts.
void publish_thread_list();

// A handshake: `target`, which the caller found inside a ThreadListScope that still lasts, is not
// running while this lasts.
class ThreadStop : Immovable {
 public:
  ThreadStop(Thread& self, Thread& target);
  ~ThreadStop();

 private:
  ThreadListScope list_;
  Thread* stopped_ = nullptr;
};

// No other thread is running while this lasts.
class WorldStop : Immovable {
 public:
  // Only the collector can do with frames whose references are stale.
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
