#include "base/os/os_thread.h"

#include "base/os/spare_memory.h"

namespace bromo::os {

std::optional<pthread_t> start_thread(size_t stack_bytes, void* (*body)(void*), void* argument) {
  pthread_attr_t attributes;
  if (pthread_attr_init(&attributes) != 0) return std::nullopt;
  // Under a limit, a stack that only just fitted would leave nothing for the thread's own records,
  // or for reporting that the next one does not fit.
  const SpareMemoryScope headroom;
  pthread_t thread{};
  const bool has_started = pthread_attr_setdetachstate(&attributes, PTHREAD_CREATE_DETACHED) == 0 &&
                           pthread_attr_setstacksize(&attributes, stack_bytes) == 0 &&
                           pthread_create(&thread, &attributes, body, argument) == 0;
  pthread_attr_destroy(&attributes);
  return has_started ? std::optional{thread} : std::nullopt;
}

}  // namespace bromo::os
