#include "base/address_budget.h"

#include <sys/resource.h>

#include <algorithm>
#include <bit>

namespace bromo {

size_t within_address_budget(size_t bytes, size_t divisor) {
  static const size_t limit = [] {
    rlimit found{RLIM_INFINITY, RLIM_INFINITY};
    getrlimit(RLIMIT_AS, &found);
    return found.rlim_cur;
  }();
  return std::min(bytes, std::bit_floor(limit / divisor));
}

}  // namespace bromo
