// How a recording names a thread, and which threads it leaves out.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "threads/thread.h"

namespace bromo::jfr {

// It outlives its thread.
struct ThreadIdentity {
  int64_t java_id = 0;  // 0 for one of the VM's own threads.
  int os_id = 0;        // 0 for a virtual thread.
  std::string name;
  std::vector<std::string> groups;  // The outermost last.
};

// The caller is running.
ThreadIdentity identity_of(Ref java_thread);
ThreadIdentity identity_of_virtual_thread(int64_t java_id, std::string name);
// Of the running thread's current Java thread. It is read once in each epoch.
std::shared_ptr<const ThreadIdentity> current_identity(Thread& thread);
// As the system knows the caller, which need not be attached.
ThreadIdentity own_system_identity();

// By the ids of Java threads.
void set_excluded(int64_t java_id, bool is_excluded);
bool is_excluded(int64_t java_id);
// It changes whenever the answer for some thread does.
uint64_t exclusions_version();

}  // namespace bromo::jfr
