#include "base/address_budget.h"

#include <sys/mman.h>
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

Address try_reserve(size_t bytes) {
  void* memory = mmap(nullptr, bytes, PROT_READ | PROT_WRITE,
                      MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  return memory == MAP_FAILED ? 0 : address_of(memory);
}

}  // namespace bromo
