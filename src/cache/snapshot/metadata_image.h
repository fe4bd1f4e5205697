// The metadata that is in use, packed and sorted as it will lie in the metadata space.
#pragma once

#include <vector>

#include "base/status.h"
#include "linker/tables/inventory.h"

namespace bromo::cache {

class MetadataImage {
 public:
  explicit MetadataImage(std::span<const linker::Inventory::Piece> pieces);

  // Where a byte of some piece will be; 0 for any other address.
  Address address_of_copy(Address address) const;
  // Makes each of the links lead there, and so ruins the VM's metadata.
  Status redirect(std::span<const Address> links) const;
  // From the start of the space, in whole pages.
  std::vector<std::byte> copy_pieces() const;

 private:
  struct Move {
    Address from;
    Address to;
    uint32_t bytes;
  };

  std::vector<Move> moves_;  // By `from`.
  Address end_;
};

}  // namespace bromo::cache
