#include "optimizer/ir/types.h"

#include <array>
#include <string>

#include "base/format.h"

namespace bromo::optimizer {

const char* name(Type type) {
  static const auto kNames = [] {
    std::array<std::string, UINT8_MAX + 1> names{"void", "int", "long", "float", "double", "ref"};
    for (const ValueKind lane : {ValueKind::kByte, ValueKind::kShort, ValueKind::kInt,
                                 ValueKind::kLong, ValueKind::kFloat, ValueKind::kDouble}) {
      for (uint32_t count = 1; count * size_in_bytes(lane) <= kMaxVectorBytes; count *= 2) {
        const Type vector = vector_of(lane, count);
        names[raw(vector)] = format("{}x{}", keyword(lane), count);
        names[raw(mask_for(vector))] = format("mask{}x{}", 8 * size_in_bytes(lane), count);
      }
    }
    return names;
  }();
  return kNames[raw(type)].c_str();
}

}  // namespace bromo::optimizer
