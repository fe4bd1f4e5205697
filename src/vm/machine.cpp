#include "vm/machine.h"

#include <sched.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>

#include "base/function_ref.h"
#include "base/text.h"

namespace bromo::vm {
namespace {

// The positive number that is the `index`th word of a file, or 0. "max" and -1 mean no limit.
uint64_t read_limit(const std::string& path, size_t index = 0) {
  const auto words = split_words(read_file(path).value_or(""));
  if (!words || index >= words->size()) return 0;
  return std::max(0LL, std::strtoll((*words)[index].c_str(), nullptr, 10));
}

void limit_memory(Resources& limits, uint64_t bytes) {
  if (bytes != 0) limits.memory_bytes = std::min(limits.memory_bytes, bytes);
}

void limit_processors(Resources& limits, uint64_t quota, uint64_t period) {
  if (quota == 0 || period == 0) return;
  limits.processors = std::min<uint64_t>(limits.processors, (quota + period - 1) / period);
}

// Inside a container the group's own folder may be mounted as the root, so that is visited too.
void for_each_ancestor(const std::string& root, std::string_view group,
                       FunctionRef<void(const std::string&)> visit) {
  for (; group.size() > 1; group = group.substr(0, group.rfind('/'))) {
    visit(root + std::string{group});
  }
  visit(root);
}

void apply_hierarchy(Resources& limits, const std::string& mount, std::string_view controllers,
                     std::string_view group) {
  if (controllers.empty()) {
    for_each_ancestor(mount, group, [&](const std::string& folder) {
      limit_memory(limits, read_limit(folder + "/memory.max"));
      if (const uint64_t quota = read_limit(folder + "/cpu.max")) {
        limit_processors(limits, quota, read_limit(folder + "/cpu.max", 1));
      }
    });
  }
  for (const std::string_view controller : split(controllers, ',')) {
    if (controller == "memory") {
      for_each_ancestor(mount + "/memory", group, [&](const std::string& folder) {
        limit_memory(limits, read_limit(folder + "/memory.limit_in_bytes"));
      });
    } else if (controller == "cpu") {
      for_each_ancestor(mount + "/cpu", group, [&](const std::string& folder) {
        limit_processors(limits, read_limit(folder + "/cpu.cfs_quota_us"),
                         read_limit(folder + "/cpu.cfs_period_us"));
      });
    }
  }
}

uint32_t usable_processors() {
  cpu_set_t masks[8];  // Room for 8192 processors.
  if (sched_getaffinity(0, sizeof masks, masks) != 0) return sysconf(_SC_NPROCESSORS_ONLN);
  return CPU_COUNT_S(sizeof masks, masks);
}

}  // namespace

Resources read_control_group(const std::string& membership, const std::string& mount) {
  Resources limits;
  // Each line is "id:controllers:/group".
  for (const std::string_view line : split(membership, '\n')) {
    const size_t controllers = line.find(':') + 1;
    const size_t group = line.find(":/", controllers);
    if (group == std::string_view::npos) continue;
    apply_hierarchy(limits, mount, line.substr(controllers, group - controllers),
                    line.substr(group + 1));
  }
  return limits;
}

Machine inspect_machine() {
  const auto memory = static_cast<uint64_t>(sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE));
  return {{memory, usable_processors()},
          read_control_group(read_file("/proc/self/cgroup").value_or(""), "/sys/fs/cgroup")};
}

}  // namespace bromo::vm
