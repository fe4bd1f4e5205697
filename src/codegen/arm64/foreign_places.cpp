// How the library's classes for AArch64 number the kinds of VMStorage.
#include "base/check.h"
#include "codegen/foreign_stubs.h"

namespace bromo::codegen {

ForeignPlace::Kind place_kind_of(uint8_t storage_type) {
  using enum ForeignPlace::Kind;
  constexpr ForeignPlace::Kind kKinds[] = {kInteger, kVector, kStack, kRole};
  if (storage_type >= std::size(kKinds))
    fatal("a foreign call uses storage of type {}", storage_type);
  return kKinds[storage_type];
}

}  // namespace bromo::codegen
