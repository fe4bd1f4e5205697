#include "base/os/os_thread.h"

#include <sys/mman.h>

#include "base/os/address_budget.h"
#include "base/os/os.h"

namespace bromo::os {
namespace {

// Under a limit, a stack that only just fitted would leave nothing for the thread's own records, or
// for reporting that the next one does not fit. So some memory is held back while it is allocated.
// Less is no reason to give up, as the C library may have the stack of a thread that has ended.
std::span<std::byte> hold_back_memory() {
  for (size_t bytes = 4 * kMiB; addresses_are_limited() && bytes >= 256 * kKiB; bytes /= 2) {
    constexpr int kFlags = MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE;
    void* memory = mmap(nullptr, bytes, PROT_READ | PROT_WRITE, kFlags, -1, 0);
    if (memory != MAP_FAILED) return {static_cast<std::byte*>(memory), bytes};
  }
  return {};
}

}  // namespace

std::optional<pthread_t> start_thread(size_t stack_bytes, void* (*body)(void*), void* argument) {
  pthread_attr_t attributes;
  if (pthread_attr_init(&attributes) != 0) return std::nullopt;
  const std::span<std::byte> held_back = hold_back_memory();
  pthread_t thread{};
  const bool has_started = pthread_attr_setdetachstate(&attributes, PTHREAD_CREATE_DETACHED) == 0 &&
                           pthread_attr_setstacksize(&attributes, stack_bytes) == 0 &&
                           pthread_create(&thread, &attributes, body, argument) == 0;
  if (!held_back.empty()) unmap_memory(address_of(held_back.data()), held_back.size());
  pthread_attr_destroy(&attributes);
  return has_started ? std::optional{thread} : std::nullopt;
}

}  // namespace bromo::os
