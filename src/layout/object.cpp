#include "layout/object.h"

#include <bit>

#include "base/check.h"

namespace bromo {

constinit uint32_t chosen_reference_shift = std::countr_zero(kFinestAlignment);

void set_object_alignment(size_t bytes) {
  BROMO_CHECK(std::has_single_bit(bytes) && bytes >= kFinestAlignment &&
              bytes <= kCoarsestAlignment);
  chosen_reference_shift = std::countr_zero(bytes);
}

}  // namespace bromo
