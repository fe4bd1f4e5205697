// Where generated code finds the one-bit members of a Class, which have no offsetof.
#pragma once

#include <cstdint>

namespace bromo {

struct ClassFlag {
  int32_t offset;  // Of its byte.
  uint8_t mask;
};

ClassFlag has_finalizer_flag();
ClassFlag is_hidden_flag();

}  // namespace bromo
