#include "base/os/address_budget.h"

#include <sys/resource.h>

#include <algorithm>
#include <bit>
#include <cstdlib>

#include "base/text.h"

namespace bromo {
namespace {

size_t soft_limit(int resource) {
  static_assert(RLIM_INFINITY == SIZE_MAX);
  rlimit found{};
  return getrlimit(resource, &found) == 0 ? found.rlim_cur : SIZE_MAX;
}

// Returns the room left under the commit limit of a system that never overcommits, which charges
// for all that is mapped, touched or not.
size_t uncharged_bytes() {
  if (!read_file("/proc/sys/vm/overcommit_memory").value_or("").starts_with('2')) return SIZE_MAX;
  const std::string table = read_file("/proc/meminfo").value_or("");
  const auto bytes_of = [&](std::string_view row, size_t otherwise) -> size_t {
    const size_t start = table.find(row);
    if (start == std::string::npos) return otherwise;
    return std::strtoull(&table[start + row.size()], nullptr, 10) * kKiB;
  };
  const size_t limit = bytes_of("CommitLimit:", SIZE_MAX);
  return limit - std::min(limit, bytes_of("Committed_AS:", 0));
}

size_t budget() {
  static const size_t bytes =
      std::min({soft_limit(RLIMIT_AS), soft_limit(RLIMIT_DATA), uncharged_bytes()});
  return bytes;
}

}  // namespace

bool addresses_are_limited() { return budget() != SIZE_MAX; }

size_t within_address_budget(size_t bytes, size_t divisor) {
  return std::min(bytes, std::bit_floor(budget() / divisor));
}

}  // namespace bromo
