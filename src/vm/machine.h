// How much of the machine this process may use.
#pragma once

#include <cstdint>
#include <string>

namespace bromo::vm {

struct Resources {
  uint64_t memory_bytes = UINT64_MAX;
  uint32_t processors = UINT32_MAX;
};

struct Machine {
  Resources host;       // Physical memory, and the processors in the affinity mask.
  Resources container;  // The limits of the control group.
};

Machine inspect_machine();

// The tightest limits of a control group and its ancestors, in version 1 or 2. `membership` is the
// text of /proc/self/cgroup, and `mount` is where the hierarchy is mounted.
Resources read_control_group(const std::string& membership, const std::string& mount);

}  // namespace bromo::vm
