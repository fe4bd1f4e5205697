#include "api/jfr/store/thread_identity.h"

#include <sys/prctl.h>
#include <unistd.h>

#include <algorithm>

#include "api/jfr/store/buffers.h"
#include "api/jfr/store/library.h"
#include "base/mutex.h"
#include "linker/tables/library_members.h"
#include "runtime/threads/java_threads.h"
#include "runtime/threads/virtual_threads.h"

namespace bromo::jfr {
namespace {

constinit Mutex mutex;
[[clang::no_destroy]] constinit std::vector<int64_t> excluded_ids;  // Sorted.
constinit uint64_t version = 1;

}  // namespace

ThreadIdentity identity_of(Ref java_thread) {
  ThreadIdentity identity{.java_id = runtime::thread_id_of(java_thread),
                          .name = runtime::thread_name_of(java_thread)};
  if (runtime::is_virtual_thread(java_thread))
    return identity_of_virtual_thread(identity.java_id, std::move(identity.name));
  // Until it starts and after it ends, it has no such id.
  const Thread* thread = runtime::thread_behind(java_thread);
  identity.os_id = thread != nullptr ? load_relaxed(thread->os_id) : -1;
  const Ref holder = library::thread_holder.get(java_thread);
  for (Ref group = holder.is_null() ? holder : reference_field(holder, "group"); !group.is_null();
       group = reference_field(group, "parent"))
    identity.groups.push_back(text_of(reference_field(group, "name")));
  return identity;
}

ThreadIdentity identity_of_virtual_thread(int64_t java_id, std::string name) {
  return {java_id, 0, std::move(name), {"VirtualThreads"}};
}

std::shared_ptr<const ThreadIdentity> current_identity(Thread& thread) {
  static thread_local std::shared_ptr<const ThreadIdentity> known;
  static constinit thread_local uint64_t epoch = 0;
  if (std::exchange(epoch, current_epoch()) != current_epoch() || known == nullptr ||
      known->java_id != runtime::thread_id_of(thread.current_thread))
    known = std::make_shared<ThreadIdentity>(identity_of(thread.current_thread));
  return known;
}

ThreadIdentity own_system_identity() {
  char name[16] = "";
  prctl(PR_GET_NAME, name);
  return {.os_id = gettid(), .name = name};
}

void set_excluded(int64_t java_id, bool is_excluded) {
  const MutexLock lock{mutex};
  const auto place = std::ranges::lower_bound(excluded_ids, java_id);
  if (is_excluded == (place != excluded_ids.end() && *place == java_id)) return;
  is_excluded ? excluded_ids.insert(place, java_id) : excluded_ids.erase(place);
  fetch_add(version, 1);
}

bool is_excluded(int64_t java_id) {
  const MutexLock lock{mutex};
  return std::ranges::binary_search(excluded_ids, java_id);
}

uint64_t exclusions_version() { return load_acquire(version); }

}  // namespace bromo::jfr
