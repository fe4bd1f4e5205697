#include "base/os_thread.h"

#include <pthread.h>
#include <sys/mman.h>

#include "base/address_budget.h"
#include "base/os.h"

namespace bromo::os {
namespace {

// A stack that only just fitted would leave nothing for the thread's records, or for reporting that
// the next one does not.
bool leaves_room(size_t stack_bytes) {
  if (!addresses_are_limited()) return true;
  const size_t bytes = stack_bytes + 4 * kMiB;
  void* trial = mmap(nullptr, bytes, PROT_READ | PROT_WRITE,
                     MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (trial == MAP_FAILED) return false;
  unmap_memory(address_of(trial), bytes);
  return true;
}

}  // namespace

bool start_thread(size_t stack_bytes, void* (*body)(void*), void* argument) {
  pthread_attr_t attributes;
  if (!leaves_room(stack_bytes) || pthread_attr_init(&attributes) != 0) return false;
  pthread_t thread{};
  const bool has_started = pthread_attr_setdetachstate(&attributes, PTHREAD_CREATE_DETACHED) == 0 &&
                           pthread_attr_setstacksize(&attributes, stack_bytes) == 0 &&
                           pthread_create(&thread, &attributes, body, argument) == 0;
  pthread_attr_destroy(&attributes);
  return has_started;
}

}  // namespace bromo::os
