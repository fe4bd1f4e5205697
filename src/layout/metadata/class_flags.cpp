#include "layout/metadata/class_flags.h"

#include <cstring>

#include "layout/metadata/class.h"

namespace bromo {
namespace {

// Finds the bit that `set_flag` sets in a Class of zeros.
ClassFlag locate(void (*set_flag)(Class&)) {
  Class probe;
  std::memset(static_cast<void*>(&probe), 0, sizeof probe);
  set_flag(probe);
  const auto* bytes = reinterpret_cast<const uint8_t*>(&probe);
  int32_t offset = 0;
  while (bytes[offset] == 0) ++offset;
  return {offset, bytes[offset]};
}

}  // namespace

ClassFlag has_finalizer_flag() {
  static const ClassFlag flag = locate([](Class& type) { type.has_finalizer = true; });
  return flag;
}

ClassFlag is_hidden_flag() {
  static const ClassFlag flag = locate([](Class& type) { type.is_hidden = true; });
  return flag;
}

}  // namespace bromo
