#include "vm/ergonomics.h"

#include <algorithm>

#include "base/address_budget.h"
#include "base/format.h"

namespace bromo::vm {
namespace {

// The heap lies between 2 GB and the 32 GB that a reference can reach.
constexpr size_t kLargestHeapBytes = 30 * kGiB;
constexpr size_t kSmallestHeapBytes = 2 * kMiB;
constexpr size_t kSmallestStackBytes = 144 * kKiB;
constexpr size_t kLargestStackBytes = kGiB;

size_t share_of_memory(const Options& options, double percent) {
  return static_cast<size_t>(static_cast<double>(options.memory_bytes) * percent / 100);
}

// A quarter of memory, but on a small machine up to half. A container is there for this process
// alone, and the heap gives way to whatever else the VM needs of it.
size_t default_max_heap(const Options& options) {
  constexpr size_t kSmallHeapBytes = 128 * kMiB;
  if (options.max_heap_percent != 0) return share_of_memory(options, options.max_heap_percent);
  if (options.memory_limit_bytes != 0) return share_of_memory(options, 80);
  const double small_percent = options.small_machine_heap_percent;
  return std::max(
      share_of_memory(options, 25),
      std::min(share_of_memory(options, small_percent != 0 ? small_percent : 50), kSmallHeapBytes));
}

std::string choose_heap_size(Options& options) {
  if (options.max_heap_bytes == 0) {
    options.max_heap_bytes =
        std::max(std::min(default_max_heap(options), within_address_budget(kLargestHeapBytes, 3)),
                 options.initial_heap_bytes);
  }
  if (options.initial_heap_bytes > options.max_heap_bytes) {
    return "Initial heap size set to a larger value than the maximum heap size";
  }
  if (options.max_heap_bytes < kSmallestHeapBytes) return "Too small maximum heap";
  if (options.max_heap_bytes > kLargestHeapBytes) {
    print(stderr, "Bromo warning: the heap is limited to {} GB\n", kLargestHeapBytes / kGiB);
    options.max_heap_bytes = kLargestHeapBytes;
  }
  if (options.initial_heap_bytes == 0) {
    options.initial_heap_bytes = share_of_memory(options, options.initial_heap_percent);
  }
  options.initial_heap_bytes = std::min(options.initial_heap_bytes, options.max_heap_bytes);
  return {};
}

}  // namespace

std::string fit_to_machine(Options& options, const Machine& machine) {
  const Resources limits = options.use_container_support ? machine.container : Resources{};
  options.is_containerized = limits.memory_bytes < machine.host.memory_bytes ||
                             limits.processors < machine.host.processors;
  options.processor_count = options.requested_processors > 0
                                ? options.requested_processors
                                : std::min(machine.host.processors, limits.processors);

  size_t& stack_bytes = options.thread_stack_bytes;
  if (stack_bytes == 0) stack_bytes = Options{}.thread_stack_bytes;
  if (stack_bytes < kSmallestStackBytes || stack_bytes > kLargestStackBytes) {
    return format("The thread stack size must be between {}k and {}g", kSmallestStackBytes / kKiB,
                  kLargestStackBytes / kGiB);
  }
  if (limits.memory_bytes < machine.host.memory_bytes) {
    options.memory_limit_bytes = limits.memory_bytes;
  }
  if (options.memory_bytes == 0) {
    options.memory_bytes = std::min(machine.host.memory_bytes, limits.memory_bytes);
  }
  return choose_heap_size(options);
}

}  // namespace bromo::vm
