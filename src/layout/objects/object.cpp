#include "layout/objects/object.h"

#include <bit>

#include "base/check.h"

namespace bromo {

constinit ObjectAlignment chosen_alignment{kFinestAlignment, std::countr_zero(kFinestAlignment)};

void set_object_alignment(size_t bytes) {
  BROMO_CHECK(std::has_single_bit(bytes) && bytes >= kFinestAlignment &&
              bytes <= kCoarsestAlignment);
  chosen_alignment = {bytes, static_cast<uint32_t>(std::countr_zero(bytes))};
}

}  // namespace bromo
