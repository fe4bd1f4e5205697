// The metadata that is in use, packed and sorted as it will lie in the metadata space.
#pragma once

#include <vector>

#include "base/status.h"
#include "linker/tables/inventory.h"

namespace bromo::cache {

class MetadataImage {
 public:
  explicit MetadataImage(std::span<const linker::Inventory::Piece> pieces);

  // Returns where a byte of some piece will lie in the image; 0 for any other address.
  Address address_of_copy(Address address) const;
  // Points each of the links at its target's place in the image, and so ruins the VM's own
  // metadata.
  Status redirect(std::span<const Address> links) const;
  // Returns the image, from the start of the space, in whole pages.
  std::vector<std::byte> copy_pieces() const;

 private:
  struct Move {
    Address from;
    Address to;
    uint32_t bytes;
  };

  std::vector<Move> moves_;  // Sorted by `from`.
  Address end_;
};

}  // namespace bromo::cache
