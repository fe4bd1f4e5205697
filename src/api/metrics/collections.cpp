#include "api/metrics/collections.h"

#include <algorithm>

#include "api/metrics/gc_log.h"
#include "base/mutex.h"

namespace bromo::metrics {
namespace {

constexpr size_t kRecentCount = 10;

constinit Mutex mutex;
[[clang::no_destroy]] constinit std::vector<CollectionListener> listeners;
[[clang::no_destroy]] constinit std::vector<heap::Collection> recent;

}  // namespace

void collection_ended(const heap::Collection& collection) {
  log_collection(collection);
  const MutexLock lock{mutex};
  if (recent.size() == kRecentCount) recent.erase(recent.begin());
  recent.push_back(collection);
  for (const CollectionListener listener : listeners) listener(collection);
}

void add_collection_listener(CollectionListener listener) {
  const MutexLock lock{mutex};
  if (std::ranges::count(listeners, listener) == 0) listeners.push_back(listener);
}

std::vector<heap::Collection> recent_collections() {
  const MutexLock lock{mutex};
  return recent;
}

}  // namespace bromo::metrics
