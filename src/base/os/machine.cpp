#include "base/os/machine.h"

#include <sched.h>
#include <unistd.h>

#include <algorithm>
#include <charconv>
#include <cstdlib>

#include "base/function_ref.h"
#include "base/mutex.h"
#include "base/options/options.h"
#include "base/os/os.h"
#include "base/text.h"

namespace bromo {
namespace {

// Returns the positive number that is the `index`th word of a file, or 0. "max" and -1 mean no
// limit.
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

void for_each_ancestor(const std::string& root, std::string_view group,
                       FunctionRef<void(const std::string&)> visit) {
  for (; group.size() > 1; group = group.substr(0, group.rfind('/'))) {
    visit(root + std::string{group});
  }
  visit(root);
}

void apply_version_2(Resources& limits, const std::string& folder) {
  limit_memory(limits, read_limit(folder + "/memory.max"));
  if (const uint64_t quota = read_limit(folder + "/cpu.max")) {
    limit_processors(limits, quota, read_limit(folder + "/cpu.max", 1));
  }
}

void apply_memory_controller(Resources& limits, const std::string& folder) {
  limit_memory(limits, read_limit(folder + "/memory.limit_in_bytes"));
}

void apply_cpu_controller(Resources& limits, const std::string& folder) {
  if (const uint64_t quota = read_limit(folder + "/cpu.cfs_quota_us")) {
    limit_processors(limits, quota, read_limit(folder + "/cpu.cfs_period_us"));
  }
}

struct Hierarchy {
  std::string_view file_system;
  std::string_view controller;  // Empty in cgroup version 2.
  void (*apply)(Resources& limits, const std::string& folder);

  bool is_among(std::string_view controllers) const {
    return controller.empty() ? controllers.empty()
                              : std::ranges::count(split(controllers, ','), controller) != 0;
  }
};

constexpr Hierarchy kHierarchies[] = {{"cgroup2", "", apply_version_2},
                                      {"cgroup", "memory", apply_memory_controller},
                                      {"cgroup", "cpu", apply_cpu_controller}};

// Returns the process's group in the hierarchy. Each line of `membership` is
// "id:controllers:/group".
std::string_view group_in(const Hierarchy& hierarchy, std::string_view membership) {
  for (const std::string_view line : split(membership, '\n')) {
    const size_t controllers = line.find(':') + 1;
    const size_t group = line.find(":/", controllers);
    if (group != std::string_view::npos &&
        hierarchy.is_among(line.substr(controllers, group - controllers))) {
      return line.substr(group + 1);
    }
  }
  return {};
}

// The kernel writes a space as \040.
std::string unescaped(std::string_view path) {
  std::string text;
  for (size_t i = 0; i < path.size(); ++i) {
    char next = path[i];
    if (next == '\\' && i + 3 < path.size()) {
      std::from_chars(&path[i + 1], &path[i + 1] + 3, next, 8);
      i += 3;
    }
    text += next;
  }
  return text;
}

// The line is "id parent device ROOT FOLDER options... - TYPE source CONTROLLERS", where ROOT is
// the group that is mounted at FOLDER.
void apply_mount(Resources& limits, std::string_view line, std::string_view membership) {
  if (line.find(" - cgroup") == std::string_view::npos) return;
  const std::vector<std::string_view> words = split(line, ' ');
  const auto dash = std::ranges::find(words, "-");
  if (dash - words.begin() < 5) return;
  for (const Hierarchy& hierarchy : kHierarchies) {
    if (dash[1] != hierarchy.file_system) continue;
    if (!hierarchy.controller.empty() && !hierarchy.is_among(words.back())) continue;
    std::string_view group = group_in(hierarchy, membership);
    // If the process's group lies outside the mounted group, only the mounted group is visible.
    const bool is_inside =
        words[3] == "/" || (consume(group, unescaped(words[3])) && group.starts_with('/'));
    for_each_ancestor(unescaped(words[4]), is_inside ? group : "",
                      [&](const std::string& folder) { hierarchy.apply(limits, folder); });
  }
}

// Caches the limits briefly, since some programs ask for the processor count in a loop.
Resources recent_control_group() {
  constexpr int64_t kFreshNanos = 20 * os::kNanosPerMilli;
  static constinit Mutex mutex;
  static constinit Resources limits;
  static constinit int64_t stale_from = 0;
  [[clang::no_destroy]] static const std::string mounts =
      read_file("/proc/self/mountinfo").value_or("");
  const MutexLock lock{mutex};
  if (os::monotonic_nanos() >= stale_from) {
    limits = read_control_group(read_file("/proc/self/cgroup").value_or(""), mounts);
    stale_from = os::deadline_after(kFreshNanos);
  }
  return limits;
}

uint32_t usable_processors() {
  cpu_set_t masks[8];  // Room for 8192 processors.
  if (sched_getaffinity(0, sizeof masks, masks) != 0) return sysconf(_SC_NPROCESSORS_ONLN);
  return CPU_COUNT_S(sizeof masks, masks);
}

}  // namespace

Resources read_control_group(std::string_view membership, std::string_view mounts) {
  Resources limits;
  for (const std::string_view line : split(mounts, '\n')) apply_mount(limits, line, membership);
  return limits;
}

Machine inspect_machine() {
  static const auto memory = static_cast<uint64_t>(sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE));
  return {{memory, usable_processors()}, recent_control_group()};
}

uint32_t available_processors(const Options& options, const Machine& machine) {
  if (options.requested_processors > 0) return options.requested_processors;
  return std::min(machine.host.processors,
                  options.use_container_support ? machine.container.processors : UINT32_MAX);
}

}  // namespace bromo
