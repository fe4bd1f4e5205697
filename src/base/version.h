// What the VM calls itself.
#pragma once

namespace bromo {

// JMH gives its compiler commands only to a VM whose name holds "OpenJDK" or "HotSpot". Without
// them, a benchmark's results would be optimized away.
inline constexpr const char* kVmName = "Bromo 64-Bit Server VM for OpenJDK";
inline constexpr const char* kVmVersion = "0.1.0";

}  // namespace bromo
