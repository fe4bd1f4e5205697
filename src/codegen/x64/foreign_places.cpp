// How the library's classes for x86-64 number the kinds of VMStorage.
#include "base/check.h"
#include "codegen/foreign_stubs.h"

namespace bromo::codegen {

// Type 2 is the x87 stack, which only a long double would use, and the library refuses those.
ForeignPlace::Kind place_kind_of(uint8_t storage_type) {
  switch (storage_type) {
    case 0: return ForeignPlace::Kind::kInteger;
    case 1: return ForeignPlace::Kind::kVector;
    case 3: return ForeignPlace::Kind::kStack;
    case 4: return ForeignPlace::Kind::kRole;
    default: fatal("a foreign call uses storage of type {}", storage_type);
  }
}

}  // namespace bromo::codegen
