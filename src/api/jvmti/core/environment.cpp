#include "api/jvmti/core/environment.h"

#include "base/atomic.h"
#include "base/mutex.h"

namespace bromo::jvmti {
namespace {

constinit Mutex list_mutex;
Environment* oldest = nullptr;

}  // namespace

Environment* first_environment() { return load_acquire(oldest); }

void enlist_environment(Environment& env, void (*before_first)()) {
  const MutexLock lock{list_mutex};
  if (oldest == nullptr) before_first();
  Environment** link = &oldest;
  while (*link != nullptr) link = &(*link)->next;
  store_release(*link, &env);
}

}  // namespace bromo::jvmti
