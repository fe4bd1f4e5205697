#include "layout/address_space.h"

#include <algorithm>
#include <bit>
#include <cstring>

#include "base/address_budget.h"
#include "base/atomic.h"
#include "base/format.h"
#include "base/mutex.h"
#include "base/options.h"
#include "base/os.h"
#include "layout/vm_descriptor.h"

namespace bromo {

AddressSpace address_space;

namespace {

constexpr uint32_t kMetadataGranuleShift = 8;

// Hands out runs of granules. Freed ones are marked in a bitmap, so neighbours merge by themselves.
class BlockSpace {
 public:
  void initialize(Space space, Address base, size_t bytes, uint32_t granule_shift) {
    committed_bytes_ = &vm_descriptor().committed_bytes[raw(space)];
    base_ = base;
    shift_ = granule_shift;
    capacity_ = bytes >> shift_;
    // Granule 0 is never handed out, so no class has id 0.
    top_ = space == Space::kMetadata ? granules(sizeof(VmDescriptor)) : 1;
    *committed_bytes_ = top_ << shift_;
    free_bits_ = at_address<uint64_t>(os::map_memory(capacity_ / 8 + sizeof(uint64_t)));
  }

  Address allocate(size_t bytes) {
    const size_t count = granules(bytes);
    const MutexLock lock{mutex_};
    if (const size_t first = take_free_run(count); first != 0) {
      std::memset(at_address<void>(address_of_granule(first)), 0, count << shift_);
      return address_of_granule(first);
    }
    if (count > capacity_ - top_) return 0;
    top_ += count;
    store_relaxed(*committed_bytes_, top_ << shift_);
    return address_of_granule(top_ - count);
  }

  void free(Address block, size_t bytes) {
    const size_t first = (block - base_) >> shift_;
    const size_t count = granules(bytes);
    const MutexLock lock{mutex_};
    flip(first, count);
    store_relaxed(free_count_, free_count_ + count);
    rover_ = std::min(rover_, first);
    missing_length_ = SIZE_MAX;
  }

  void adopt(size_t bytes) {
    top_ = granules(bytes);
    *committed_bytes_ = top_ << shift_;
  }

  size_t committed_bytes() const { return load_relaxed(*committed_bytes_); }
  size_t used_bytes() const { return committed_bytes() - (load_relaxed(free_count_) << shift_); }

 private:
  size_t granules(size_t bytes) const { return align_up(bytes, size_t{1} << shift_) >> shift_; }
  Address address_of_granule(size_t granule) const { return base_ + (granule << shift_); }

  void flip(size_t first, size_t count) {
    for (size_t i = first; i < first + count; ++i) free_bits_[i / 64] ^= uint64_t{1} << (i % 64);
  }

  // The first granule from `from` on that is free, or in use; `end` if there is none before that.
  size_t next_granule(size_t from, size_t end, bool is_free) const {
    for (; from < end; from = align_down(from, 64) + 64) {
      const uint64_t word = is_free ? free_bits_[from / 64] : ~free_bits_[from / 64];
      const uint64_t rest = word >> (from % 64);
      if (rest != 0) return std::min(end, from + std::countr_zero(rest));
    }
    return end;
  }

  size_t find_free_run(size_t from, size_t count) const {
    for (size_t first = next_granule(from, top_, true); first < top_;) {
      const size_t end = next_granule(first, std::min(top_, first + count), false);
      if (end - first >= count) return first;
      first = next_granule(end, top_, true);
    }
    return 0;
  }

  size_t take_free_run(size_t count) {
    if (count > free_count_ || count >= missing_length_) return 0;
    size_t first = find_free_run(rover_, count);
    if (first == 0) first = find_free_run(0, count);
    if (first == 0) {
      missing_length_ = count;
      return 0;
    }
    flip(first, count);
    store_relaxed(free_count_, free_count_ - count);
    rover_ = first + count;
    return first;
  }

  Mutex mutex_;
  Address base_ = 0;
  uint32_t shift_ = 0;
  size_t capacity_ = 0;
  size_t top_ = 0;
  size_t* committed_bytes_ = nullptr;
  uint64_t* free_bits_ = nullptr;
  size_t free_count_ = 0;
  size_t rover_ = 0;
  size_t missing_length_ = SIZE_MAX;  // No free run is this long.
};

constinit BlockSpace spaces[raw(Space::kMetadata) + 1];

constexpr size_t kFixedBytes = kClassSpaceBytes + kCodeSpaceBytes;
constexpr size_t kLeastBytes = kFixedBytes + kSmallMetadataSpaceBytes;

// A program that embeds the VM may have its own data low in memory, so there is more than one try.
bool reserve_below_2gb(AddressSpace& map) {
  constexpr size_t kStep = BuildIdentity::kAlignment;
  static_assert((kFixedBytes | kMetadataSpaceBytes | kSmallMetadataSpaceBytes) % kStep == 0);
  const auto reserve = [&](Address end, size_t metadata_bytes) {
    map.metadata_bytes = metadata_bytes;
    map.metadata_space = end - metadata_bytes;
    map.code_space = map.metadata_space - kCodeSpaceBytes;
    map.class_space = map.code_space - kClassSpaceBytes;
    return os::map_memory_at(map.class_space, kFixedBytes + metadata_bytes);
  };
  const bool is_affordable = within_address_budget(2 * kGiB, 8) == 2 * kGiB;
  if (is_affordable && reserve(2 * kGiB, kMetadataSpaceBytes)) return true;
  for (Address end = 2 * kGiB; end > kLeastBytes; end -= kStep) {
    if (reserve(end, kSmallMetadataSpaceBytes)) return true;
  }
  return false;
}

}  // namespace

std::string reserve_address_space() {
  AddressSpace& map = address_space;
  if (map.class_space != 0) return {};
  if (!reserve_below_2gb(map)) {
    map = {};
    return format("Could not reserve {} MB below 2 GB for classes and code", kLeastBytes / kMiB);
  }
  map.code_by_granule = at_address<Link<Code>>(
      os::map_memory((kCodeSpaceBytes >> kCodeGranuleShift) * sizeof(Link<Code>)));
  os::make_executable(map.code_space, kCodeSpaceBytes);
  // Big programs jump all over their code, and would miss the instruction TLB all the time.
  os::prefer_huge_pages(map.code_space + 2 * kMiB, kCodeSpaceBytes - 2 * kMiB);

  vm_descriptor() = {{BuildIdentity::kMagic, layout_hash()}, map};
  options().java_home.copy(vm_descriptor().build.java_home, sizeof(BuildIdentity::java_home) - 1);

  const auto initialize = [](Space space, auto... extent) {
    spaces[raw(space)].initialize(space, extent...);
  };
  initialize(Space::kClasses, map.class_space, kClassSpaceBytes, kClassGranuleShift);
  initialize(Space::kCode, map.code_space, kCodeSpaceBytes, kCodeGranuleShift);
  initialize(Space::kMetadata, map.metadata_space, map.metadata_bytes, kMetadataGranuleShift);
  return {};
}

Address allocate_block(Space space, size_t bytes) { return spaces[raw(space)].allocate(bytes); }
void free_block(Space space, Address block, size_t bytes) { spaces[raw(space)].free(block, bytes); }
void adopt_blocks(Space space, size_t bytes) { spaces[raw(space)].adopt(bytes); }
size_t used_bytes(Space space) { return spaces[raw(space)].used_bytes(); }
size_t committed_bytes(Space space) { return spaces[raw(space)].committed_bytes(); }

}  // namespace bromo
