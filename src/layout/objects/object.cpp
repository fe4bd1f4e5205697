#include "layout/objects/object.h"

#include <bit>

#include "base/check.h"

namespace bromo {
namespace {

constexpr ObjectEncoding encoding_of(size_t alignment, size_t reference_scale) {
  return {alignment, reference_scale, static_cast<uint32_t>(std::countr_zero(alignment)),
          static_cast<uint32_t>(std::countr_zero(reference_scale))};
}

}  // namespace

constinit ObjectEncoding chosen_encoding = encoding_of(kFinestAlignment, kFinestAlignment);

void set_object_encoding(size_t alignment, bool scales_references) {
  BROMO_CHECK(std::has_single_bit(alignment) && alignment >= kFinestAlignment &&
              alignment <= kCoarsestAlignment);
  chosen_encoding = encoding_of(alignment, scales_references ? alignment : 1);
}

}  // namespace bromo
