#include "base/os/residency.h"

#include <sys/mman.h>

#include <algorithm>

#include "base/os/os.h"

namespace bromo {

size_t resident_bytes(Address start, size_t bytes) {
  const size_t page = os::page_bytes();
  unsigned char states[4096];
  size_t resident = 0;
  size_t most = std::size(states);
  for (size_t left = bytes / page; left != 0 && most != 0;) {
    const size_t count = std::min(left, most);
    if (mincore(at_address<void>(start), count * page, states) != 0) {
      most = count / 2;
      continue;
    }
    resident +=
        std::count_if(states, states + count, [](unsigned char state) { return (state & 1) != 0; });
    start += count * page;
    left -= count;
  }
  return resident * page;
}

}  // namespace bromo
