#include "base/os_thread.h"

#include <pthread.h>
#include <sys/mman.h>

#include "base/address_budget.h"
#include "base/os.h"

namespace bromo::os {
namespace {

// Under a limit, a stack that only just fitted would leave nothing for the thread's own records, or
// for reporting that the next one does not fit. So some memory is held back while it is allocated.
struct Start {
  void* (*body)(void*);
  void* argument;
  Address held_back = 0;
  size_t held_back_bytes = 0;
};

// Less is no reason to give up, as the C library may have the stack of a thread that has ended.
void hold_back_memory(Start& start) {
  for (size_t bytes = 4 * kMiB; bytes >= 256 * kKiB; bytes /= 2) {
    constexpr int kFlags = MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE;
    void* memory = mmap(nullptr, bytes, PROT_READ | PROT_WRITE, kFlags, -1, 0);
    if (memory == MAP_FAILED) continue;
    start.held_back = address_of(memory);
    start.held_back_bytes = bytes;
    return;
  }
}

void finish(Start* start) {
  if (start->held_back != 0) unmap_memory(start->held_back, start->held_back_bytes);
  delete start;
}

void* run(void* record) {
  const Start start = *static_cast<Start*>(record);
  finish(static_cast<Start*>(record));
  return start.body(start.argument);
}

}  // namespace

bool start_thread(size_t stack_bytes, void* (*body)(void*), void* argument) {
  pthread_attr_t attributes;
  if (pthread_attr_init(&attributes) != 0) return false;
  auto* start = new Start{body, argument};
  if (addresses_are_limited()) hold_back_memory(*start);
  pthread_t thread{};
  const bool has_started = pthread_attr_setdetachstate(&attributes, PTHREAD_CREATE_DETACHED) == 0 &&
                           pthread_attr_setstacksize(&attributes, stack_bytes) == 0 &&
                           pthread_create(&thread, &attributes, run, start) == 0;
  pthread_attr_destroy(&attributes);
  if (!has_started) finish(start);
  return has_started;
}

}  // namespace bromo::os
