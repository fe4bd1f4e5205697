#include "layout/metadata/metadata_limit.h"

#include <algorithm>

#include "base/atomic.h"
#include "base/options/options.h"
#include "layout/metadata/address_space.h"

namespace bromo {
namespace {

// Until the VM has started, all is uncharged.
constinit size_t starting_bytes = SIZE_MAX;
constinit size_t starting_class_bytes = SIZE_MAX;
constinit size_t symbol_bytes = 0;

size_t minus(size_t from, size_t amount) { return from - std::min(from, amount); }

size_t bytes_without_symbols() {
  return minus(used_bytes(Space::kMetadata) + used_bytes(Space::kClasses),
               load_relaxed(symbol_bytes));
}

size_t bytes_below_reserve(Space space) {
  return (space == Space::kClasses ? kClassSpaceBytes : kMetadataSpaceBytes) / 32 * 31;
}

double share(size_t part, size_t whole) {
  return part >= whole ? 1 : static_cast<double>(part) / static_cast<double>(whole);
}

}  // namespace

void begin_limiting_metadata() {
  store_relaxed(starting_bytes, bytes_without_symbols());
  store_relaxed(starting_class_bytes, used_bytes(Space::kClasses));
}

size_t charged_class_bytes() {
  return minus(used_bytes(Space::kClasses), load_relaxed(starting_class_bytes));
}

size_t charged_metadata_bytes() {
  return minus(bytes_without_symbols(), load_relaxed(starting_bytes));
}

Address allocate_symbol_block(size_t bytes) {
  const Address block = allocate_block(Space::kMetadata, bytes);
  if (block != 0) fetch_add(symbol_bytes, align_up(bytes, size_t{1} << kMetadataGranuleShift));
  return block;
}

void free_symbol_block(Address block, size_t bytes) {
  free_block(Space::kMetadata, block, bytes);
  fetch_add(symbol_bytes, -align_up(bytes, size_t{1} << kMetadataGranuleShift));
}

bool is_within_metadata_limit(size_t bytes, size_t grace_bytes) {
  return load_relaxed(starting_bytes) == SIZE_MAX ||
         minus(charged_metadata_bytes() + bytes, grace_bytes) <= options().max_metadata_bytes;
}

bool spares_metadata_reserve(size_t bytes) {
  return used_bytes(Space::kMetadata) + bytes <= bytes_below_reserve(Space::kMetadata) &&
         used_bytes(Space::kClasses) <= bytes_below_reserve(Space::kClasses) &&
         can_grow(Space::kMetadata) && can_grow(Space::kClasses);
}

double metadata_fullness() {
  const auto of_space = [](Space space) {
    return share(used_bytes(space), bytes_below_reserve(space));
  };
  return std::max({share(charged_metadata_bytes(), options().max_metadata_bytes),
                   of_space(Space::kMetadata), of_space(Space::kClasses)});
}

}  // namespace bromo
