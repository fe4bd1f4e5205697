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

bool sections_are_intact(const InputFile& file, const FileHeader& header) {
  const Extent& last = header[Section::kObjectStarts];
  if (file.size() != last.offset + last.bytes) return false;
  const auto is_inside = [&](const Extent& extent) {
    return extent.offset <= file.size() && extent.bytes <= file.size() - extent.offset;
  };
  if (!std::ranges::all_of(header.sections, is_inside)) return false;
  if (file.status().st_mtim.tv_sec == header.modified_at) return true;
  const std::span<const std::byte> view = file.map(file.size());
  uint64_t sum = 0;
  for (const Extent& extent :
       std::span{header.sections}.first(view.empty() ? 0 : raw(Section::kCount))) {
    sum = digest(view.subspan(extent.offset, extent.bytes), sum);
  }
  InputFile::unmap(view);
  return sum == header.sections_digest;
}

std::span<std::byte> snapshot_globals() { return {__start_bromo_snapshot, __stop_bromo_snapshot}; }

}  // namespace bromo::cache
