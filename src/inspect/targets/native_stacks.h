// The C and C++ frames of the target's threads, through elfutils.
#pragma once

#include "inspect/targets/target.h"

namespace bromo::inspect {

class NativeStacks : Immovable {
 public:
  // The target is held for as long as this is used.
  explicit NativeStacks(Target& target);
  ~NativeStacks();

  // Newest first, down to the first generated code.
  std::vector<std::string> frames_of(int os_id) const;
  // "read+0x4c (libc.so.6)".
  std::string describe(Address pc) const;

 private:
  heapwalk::Caveats& caveats_;
  Dwfl* session_;
};

}  // namespace bromo::inspect
