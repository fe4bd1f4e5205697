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

const char* bean_name_of(heap::Collector collector);
bool is_collected_by(heap::Pool pool, heap::Collector collector);

// A MemoryUsage.
Throws<Handle> new_usage(Thread& thread, heap::Usage usage);
// Fills a MemoryUsage[], or a new one if it is null, in the order of `Pool`.
Throws<Handle> describe_pools(Thread& thread, const heap::Usage* usages, Handle array);

}  // namespace bromo::management
