#include "vm/options/ergonomics.h"

#include <algorithm>

#include <bit>
#include "base/atomic.h"
#include "base/format.h"
#include "base/options/flags.h"
#include "base/os/address_budget.h"
#include "heap/heap.h"
#include "layout/objects/region.h"

namespace bromo::vm {
namespace {

constexpr size_t kSmallestStackBytes = 144 * kKiB;
constexpr size_t kLargestStackBytes = kGiB;

size_t share_of_memory(const Options& options, double percent) {
  return static_cast<size_t>(static_cast<double>(options.memory_bytes) * percent / 100);
}

size_t reachable_bytes(size_t scale) { return heap_limit(scale) - kHeapOffset; }

// The default is a quarter of memory, as far as the finest alignment reaches, but on a small
// machine up to half. A container is there for this process alone, and the heap gives way to
// whatever else the VM needs of the container's memory.
size_t default_max_heap(const Options& options) {
  constexpr size_t kSmallHeapBytes = 128 * kMiB;
  if (options.max_heap_percent != 0) return share_of_memory(options, options.max_heap_percent);
  if (options.memory_limit_bytes != 0) return share_of_memory(options, 80);
  const double small_percent = options.small_machine_heap_percent;
  return std::max(
      std::min(share_of_memory(options, 25), reachable_bytes(kFinestAlignment)),
      std::min(share_of_memory(options, small_percent != 0 ? small_percent : 50), kSmallHeapBytes));
}

// Coarser alignment makes objects larger, so a default that only just needs it would hold fewer
// objects.
size_t without_useless_coarsening(size_t bytes) {
  size_t alignment = kFinestAlignment;
  while (bytes > reachable_bytes(alignment) / 4 * 5) alignment *= 2;
  return std::min(bytes, reachable_bytes(alignment));
}

Status choose_object_encoding(Options& options) {
  size_t& alignment = options.object_alignment;
  if (!std::has_single_bit(alignment) || alignment < kFinestAlignment) {
    return Status::error("ObjectAlignmentInBytes must be a power of 2, and at least {}",
                         kFinestAlignment);
  }
  alignment = std::min(alignment, kCoarsestAlignment);
  while (reachable_bytes(alignment) < options.max_heap_bytes) alignment *= 2;
  // Unscaled references make code shorter and quicker. A heap needs twice its size in addresses
  // for arrays of any length to fill it.
  options.scales_references =
      alignment != kFinestAlignment || 2 * options.max_heap_bytes > reachable_bytes(1);
  return {};
}

Status choose_heap_size(Options& options) {
  if (options.max_heap_bytes == 0) {
    const size_t affordable = within_address_budget(reachable_bytes(kCoarsestAlignment / 2), 3);
    const size_t wanted = std::min(default_max_heap(options), affordable);
    options.max_heap_bytes =
        std::max(without_useless_coarsening(wanted), options.initial_heap_bytes);
  }
  if (options.initial_heap_bytes > options.max_heap_bytes) {
    return Status::error("Initial heap size set to a larger value than the maximum heap size");
  }
  constexpr size_t kMinMetadataBytes = 64 * kKiB;  // Less would not hold the launcher's classes.
  if (options.max_metadata_bytes < kMinMetadataBytes) {
    return Status::error("OutOfMemoryError: Metaspace: -XX:MaxMetaspaceSize must be at least {}k",
                         kMinMetadataBytes / kKiB);
  }
  if (options.max_heap_bytes < heap::kMinHeapBytes) return Status::error("Too small maximum heap");
  if (options.max_heap_bytes > heap::kMaxHeapBytes) {
    return Status::error("The maximum heap size of {} MB is too large: the limit is -Xmx{}g",
                         (options.max_heap_bytes - 1) / kMiB + 1, heap::kMaxHeapBytes / kGiB);
  }
  if (options.initial_heap_bytes == 0) {
    options.initial_heap_bytes = share_of_memory(options, options.initial_heap_percent);
  }
  options.initial_heap_bytes = std::min(options.initial_heap_bytes, options.max_heap_bytes);
  return choose_object_encoding(options);
}

// HotSpot's threshold for collecting metadata never reads back as more than the limit.
void limit_metadata_threshold(Options& options) {
  if (options.max_metadata_bytes > INT64_MAX) return;
  const Flag& threshold = *find_flag("MetaspaceSize");
  const FlagValue limit = static_cast<int64_t>(options.max_metadata_bytes);
  if (flag_value(threshold) > limit) set_flag(threshold, limit, FlagOrigin::kErgonomic, options);
}

}  // namespace

Status fit_to_machine(Options& options, const Machine& machine) {
  const Resources limits = options.use_container_support ? machine.container : Resources{};
  options.is_containerized = limits.memory_bytes < machine.host.memory_bytes ||
                             limits.processors < machine.host.processors;
  options.processor_count = available_processors(options, machine);

  size_t& stack_bytes = options.thread_stack_bytes;
  if (stack_bytes == 0) stack_bytes = Options{}.thread_stack_bytes;
  if (stack_bytes < kSmallestStackBytes || stack_bytes > kLargestStackBytes) {
    return Status::error(
        "The Java thread stack size specified is too {}. Specify at least {}k, and at most {}g",
        stack_bytes < kSmallestStackBytes ? "small" : "large", kSmallestStackBytes / kKiB,
        kLargestStackBytes / kGiB);
  }
  if (limits.memory_bytes < machine.host.memory_bytes) {
    options.memory_limit_bytes = limits.memory_bytes;
  }
  if (options.memory_bytes == 0) {
    options.memory_bytes = std::min(machine.host.memory_bytes, limits.memory_bytes);
  }
  limit_metadata_threshold(options);
  return choose_heap_size(options);
}

void follow_memory_limit() {
  if (!options().use_container_support) return;
  const Machine machine = inspect_machine();
  size_t& limit = mutable_options().memory_limit_bytes;
  // The heap tests for 0 before it reads the limit, so a limit that is lifted becomes all of
  // memory.
  if (limit != 0 || machine.container.memory_bytes < machine.host.memory_bytes) {
    store_relaxed(limit, std::min(machine.container.memory_bytes, machine.host.memory_bytes));
  }
}

}  // namespace bromo::vm
