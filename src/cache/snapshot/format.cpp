#include "cache/snapshot/format.h"

#include <algorithm>

#include "base/digest.h"
#include "threads/stubs.h"

extern "C" [[gnu::visibility("hidden")]] std::byte __start_bromo_snapshot[],
    __stop_bromo_snapshot[];

namespace bromo::cache {

SharedEntries SharedEntries::of_this_process() {
  SharedEntries entries{{stubs.interpret, stubs.link_native, stubs.selection_error}};
  std::ranges::copy(std::span{stubs.handle_primitives}.subspan(1), entries.addresses + 3);
  return entries;
}

uint64_t FileHeader::compute_digest() const {
  return bromo::digest(std::as_bytes(std::span{this, 1}).subspan(sizeof digest));
}

std::span<std::byte> snapshot_globals() { return {__start_bromo_snapshot, __stop_bromo_snapshot}; }

}  // namespace bromo::cache
