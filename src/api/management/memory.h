// The memory pools and collectors, and the beans that stand for them.
#pragma once

#include <optional>

#include "heap/heap.h"

namespace bromo::management {

// It is made when it is first asked for.
Throws<Handle> collector_bean(Thread& thread, heap::Collector collector);

// The bean is one of the VM's own.
heap::Pool pool_of(Ref bean);
// Nothing for a manager that is no collector.
std::optional<heap::Collector> collector_of(Ref bean);

// The start and end of a GcInfo. Tools take their difference for the pause, so it is the delay.
std::pair<int64_t, int64_t> reported_millis(const heap::Collection& collection);

// A MemoryUsage.
Throws<Handle> new_usage(Thread& thread, heap::Usage usage);
// Fills a MemoryUsage[], or a new one if it is null, in the order of `Pool`.
Throws<Handle> describe_pools(Thread& thread, const heap::Usage* usages, Handle array);

}  // namespace bromo::management
