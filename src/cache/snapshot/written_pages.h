// The pages of the snapshot's mapping that a run writes to. The system copies each at its first
// write, which costs far more than the write. Another processor can have that done beforehand.
#pragma once

#include <span>
#include <vector>

#include "base/units.h"

namespace bromo::cache {

struct PageRun {
  uint32_t offset;  // In the VM's window.
  uint32_t bytes;
};

// Appends the runs of the private file mapping at `start` that the system has copied so far.
void find_written_pages(Address start, size_t bytes, std::vector<PageRun>& runs);

// Has the system copy the pages. Their contents stay, and other threads may be using them.
void copy_pages(std::span<const PageRun> runs);

// Whether a second processor can work ahead of the program. Where memory is rationed, that work
// might take what the program needs first.
bool can_work_ahead();

}  // namespace bromo::cache
