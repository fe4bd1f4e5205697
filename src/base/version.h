// What the VM calls itself.
#pragma once

namespace bromo {

// Tools match both ends of the name. JMH gives its compiler commands only to an "OpenJDK" or
// "HotSpot" VM, and without them a benchmark's results would be optimized away.
inline constexpr const char* kVmName = "OpenJDK Bromo 64-Bit Server VM";
inline constexpr const char* kVmVersion = "0.1.0";

}  // namespace bromo
