// How much of the machine this process may use.
#pragma once

#include <cstdint>
#include <string_view>

namespace bromo {

struct Resources {
  uint64_t memory_bytes = UINT64_MAX;
  uint32_t processors = UINT32_MAX;
};

struct Machine {
  Resources host;       // Physical memory, and the processors in the caller's affinity mask.
  Resources container;  // The limits of the control group, as of the last 20 ms.
};

Machine inspect_machine();

struct Options;
// What `Runtime.availableProcessors` reports.
uint32_t available_processors(const Options& options, const Machine& machine = inspect_machine());

// Returns the tightest limits of a control group and its ancestors, in version 1 or 2. The
// arguments are the texts of /proc/self/cgroup and /proc/self/mountinfo.
Resources read_control_group(std::string_view membership, std::string_view mounts);

}  // namespace bromo
