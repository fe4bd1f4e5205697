#include "cache/snapshot/metadata_image.h"

#include <algorithm>
#include <cstring>

#include "base/format.h"
#include "cache/snapshot/format.h"
#include "layout/metadata/vm_descriptor.h"

namespace bromo::cache {

using linker::RecordGroup;
using Piece = linker::Inventory::Piece;

// In each group the oldest pieces come first, as they are what every program needs.
MetadataImage::MetadataImage(std::span<const Piece> pieces)
    : end_{address_space.metadata_space + sizeof(VmDescriptor)} {
  std::vector<Piece> sorted(pieces.begin(), pieces.end());
  std::ranges::sort(sorted, {},
                    [](const Piece& each) { return std::pair{each.group, each.start}; });
  for (const Piece& piece : sorted) {
    const bool moves = piece.group != RecordGroup::kInPlace;
    const Address to = moves ? align_up(end_, piece.alignment) : piece.start;
    moves_.push_back({piece.start, to, piece.bytes});
    if (moves) end_ = to + piece.bytes;
  }
  std::ranges::sort(moves_, {}, &Move::from);
}

Address MetadataImage::address_of_copy(Address address) const {
  const auto next = std::ranges::upper_bound(moves_, address, {}, &Move::from);
  if (next == moves_.begin()) return 0;
  const Move& move = next[-1];
  return address - move.from < move.bytes ? move.to + (address - move.from) : 0;
}

Status MetadataImage::redirect(std::span<const Address> links) const {
  for (const Address place : links) {
    uint32_t& link = *at_address<uint32_t>(place);
    if (link == 0) continue;
    const Address copy = address_of_copy(window_base + link);
    if (copy == 0)
      return Status::error("the link at {:#x} leads to {:#x}, which is not kept", place, link);
    link = window_offset(copy);
  }
  return {};
}

std::vector<std::byte> MetadataImage::copy_pieces() const {
  const Address start = address_space.metadata_space;
  std::vector<std::byte> bytes(end_ - start);
  for (const auto [from, to, size] : moves_) {
    if (to >= start) std::memcpy(&bytes[to - start], at_address<void>(from), size);
  }
  return bytes;
}

}  // namespace bromo::cache
