// Objects laid out as they will lie in the heap's first regions.
#pragma once

#include <tsl/robin_map.h>

#include <span>
#include <vector>

#include "linker/tables/inventory.h"

namespace bromo::cache {

class HeapImage {
 public:
  // The objects refer only to each other. Each keeps its identity hash.
  explicit HeapImage(std::span<const Ref> objects);

  Ref address_of_copy(Ref object) const { return copies_.at(object.bits()); }
  // Adds an array that refers to the copies of `elements`.
  Ref add_array(const Class& type, std::span<const Ref> elements);

  // Call this once the image is complete. The links lie in `bytes`.
  void list_links(linker::Inventory& inventory);

  std::span<const std::byte> bytes() const { return std::as_bytes(std::span{words_}); }
  std::span<const std::byte> start_bits() const { return std::as_bytes(std::span{start_bits_}); }
  std::span<const uint32_t> region_bytes() const { return region_bytes_; }

 private:
  Ref allocate(size_t bytes);
  // Returns where a byte of the copy lies in the image's buffer.
  Address in_image(Ref copy, size_t offset);
  void copy(Ref object);

  tsl::robin_map<uint32_t, Ref> copies_;
  std::vector<uint64_t> words_;
  std::vector<uint64_t> start_bits_;
  std::vector<uint32_t> region_bytes_{0};
};

}  // namespace bromo::cache
