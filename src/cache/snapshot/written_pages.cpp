#include "cache/snapshot/written_pages.h"

#include "base/options/options.h"
#include "base/os/address_budget.h"
#include "base/os/os.h"
#include "cache/file.h"
#include "layout/objects/link.h"

namespace bromo::cache {

// The kernel's page map has a word for each page.
void find_written_pages(Address start, size_t bytes, std::vector<PageRun>& runs) {
  constexpr uint64_t kPresent = uint64_t{1} << 63;
  constexpr uint64_t kOfFile = uint64_t{1} << 61;
  const size_t page = os::page_bytes();
  std::vector<uint64_t> states(align_up(bytes, page) / page);
  if (!InputFile{"/proc/self/pagemap"}.read(start / page * sizeof(uint64_t),
                                            std::as_writable_bytes(std::span{states}))) {
    return;
  }
  for (size_t index = 0; index < states.size(); ++index) {
    if ((states[index] & (kPresent | kOfFile)) != kPresent) continue;
    const uint32_t offset = window_offset(start + index * page);
    if (runs.empty() || runs.back().offset + runs.back().bytes != offset)
      runs.push_back({offset, 0});
    runs.back().bytes += page;
  }
}

// The runs may come from a machine with other pages.
void copy_pages(std::span<const PageRun> runs) {
  for (const auto [offset, bytes] : runs) {
    const Address start = align_down(window_base + offset, os::page_bytes());
    os::populate_memory(start, align_up(window_base + offset + bytes, os::page_bytes()) - start);
  }
}

bool can_work_ahead() {
  return options().processor_count > 1 && options().max_metadata_bytes == SIZE_MAX &&
         !addresses_are_limited();
}

}  // namespace bromo::cache
