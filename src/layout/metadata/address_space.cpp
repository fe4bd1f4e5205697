#include "layout/metadata/address_space.h"

#include <algorithm>
#include <bit>
#include <cerrno>
#include <cstring>

#include "base/atomic.h"
#include "base/check.h"
#include "base/format.h"
#include "base/log/log.h"
#include "base/mutex.h"
#include "base/options/options.h"
#include "base/os/address_budget.h"
#include "base/os/reservation.h"
#include "layout/metadata/vm_descriptor.h"
#include "layout/objects/region.h"

namespace bromo {

AddressSpace address_space;

namespace {

// What `can_grow` asks for, by space.
constexpr size_t kHeadroomBytes[] = {kMiB, 2 * kMiB, 8 * kMiB};

static_assert(kCodeIndexOffset + code_index_bytes(kCodeSpaceBytes) <= kClassSpaceOffset);
static_assert(kMetadataSpaceOffset + kMetadataSpaceBytes == kHeapOffset);

constinit Reservation code_index;

// Hands out runs of granules. Freed ones are marked in a bitmap, so neighbours merge by themselves.
class BlockSpace {
 public:
  bool reserve(Space space, const Reservation& memory, size_t bytes, uint32_t granule_shift) {
    space_ = space;
    memory_ = memory;
    shift_ = granule_shift;
    capacity_ = bytes >> shift_;
    free_bits_ = at_address<uint64_t>(os::map_memory(capacity_ / 8 + sizeof(uint64_t)));
    // Granule 0 is never handed out, so no class has id 0.
    return raise_top(space == Space::kMetadata ? granules(sizeof(VmDescriptor)) : 1);
  }

  Address allocate(size_t bytes) {
    const size_t count = granules(bytes);
    const MutexLock lock{mutex_};
    if (const size_t first = take_free_run(count); first != 0) {
      std::memset(at_address<void>(address_of_granule(first)), 0, count << shift_);
      return address_of_granule(first);
    }
    return raise_top(top_ + count) ? address_of_granule(top_ - count) : 0;
  }

  void free(Address block, size_t bytes) {
    const size_t first = (block - memory_.start()) >> shift_;
    const size_t count = granules(bytes);
    const MutexLock lock{mutex_};
    flip(first, count);
    store_relaxed(free_count_, free_count_ + count);
    rover_ = std::min(rover_, first);
    missing_length_ = SIZE_MAX;
  }

  void adopt(size_t bytes) {
    if (!raise_top(granules(bytes))) exit_for_lack_of_memory("the boot snapshot");
  }

  bool secure(size_t bytes) {
    const MutexLock lock{mutex_};
    return commit(std::min(bytes, capacity_ << shift_));
  }

  size_t committed_bytes() const {
    return load_relaxed(vm_descriptor().committed_bytes[raw(space_)]);
  }
  size_t used_bytes() const { return committed_bytes() - (load_relaxed(free_count_) << shift_); }

 private:
  size_t granules(size_t bytes) const { return align_up(bytes, size_t{1} << shift_) >> shift_; }
  Address address_of_granule(size_t granule) const { return memory_.start() + (granule << shift_); }

  bool commit(size_t bytes) {
    return memory_.commit(bytes) &&
           (space_ != Space::kCode || code_index.commit(code_index_bytes(bytes)));
  }

  bool raise_top(size_t top) {
    const size_t bytes = top << shift_;
    if (!commit(bytes)) return false;
    top_ = top;
    store_release(vm_descriptor().committed_bytes[raw(space_)], bytes);
    if (space_ == Space::kCode) store_release(address_space.indexed_code_bytes, bytes);
    return true;
  }

  void flip(size_t first, size_t count) {
    for (size_t i = first; i < first + count; ++i) free_bits_[i / 64] ^= uint64_t{1} << (i % 64);
  }

  // Returns the first granule in [from, end) whose state matches `is_free`, or `end` if there is
  // none.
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
  Space space_{};
  Reservation memory_;
  uint32_t shift_ = 0;
  size_t capacity_ = 0;
  size_t top_ = 0;
  uint64_t* free_bits_ = nullptr;
  size_t free_count_ = 0;
  size_t rover_ = 0;
  size_t missing_length_ = SIZE_MAX;  // No free run is this long.
};

constinit BlockSpace spaces[raw(Space::kMetadata) + 1];

// At base 0, the system keeps null's page free.
bool is_free_window(Address base, size_t heap_bytes) {
  return base + kHeapOffset >= options().lowest_heap_address &&
         os::is_unmapped(base + kCodeIndexOffset, kHeapOffset - kCodeIndexOffset + heap_bytes) &&
         (base == 0 || os::map_memory_at(base, os::page_bytes(), os::Access::kNone));
}

// Where addresses are limited, the spaces map only the addresses that they use. The system gives
// out addresses from the top down, so the rest stay free unless something asks for them by number.
Reservation reserve_at(size_t offset, size_t bytes, MemoryUse use = {}) {
  const auto reserve = addresses_are_limited() ? Reservation::unclaimed_at : Reservation::at;
  return reserve(window_base + offset, bytes, use);
}

// The metadata space comes first, as it holds the descriptor.
bool reserve_spaces() {
  const auto reserve = [](Space space, size_t offset, size_t bytes, uint32_t shift, MemoryUse use) {
    return spaces[raw(space)].reserve(space, reserve_at(offset, bytes, use), bytes, shift);
  };
  // Big programs jump all over their code, and would miss the instruction TLB all the time.
  constexpr MemoryUse kCode{os::Access::kExecute, os::kHugePageBytes};
  code_index = reserve_at(kCodeIndexOffset, code_index_bytes(kCodeSpaceBytes));
  return reserve(Space::kMetadata, kMetadataSpaceOffset, kMetadataSpaceBytes, kMetadataGranuleShift,
                 {}) &&
         reserve(Space::kClasses, kClassSpaceOffset, kClassSpaceBytes, kClassGranuleShift, {}) &&
         reserve(Space::kCode, kCodeSpaceOffset, kCodeSpaceBytes, kCodeGranuleShift, kCode);
}

// Takes a first share of each space at once: the C library takes 64 MB for each thread's malloc
// arena while it can, and would leave the spaces nothing.
bool secure_first_shares() {
  const auto secure = [](Space space, size_t bytes, size_t divisor) {
    return spaces[raw(space)].secure(within_address_budget(bytes, divisor));
  };
  return secure(Space::kMetadata, 64 * kMiB, 8) && secure(Space::kClasses, 8 * kMiB, 64) &&
         secure(Space::kCode, options().max_code_bytes, 16);
}

}  // namespace

// The steps widen, so that about 150 steps cover the address space.
Address next_window_base(Address base) {
  constexpr Address kAddressLimit = Address{1} << 47;
  const Address next = base + std::max(kWindowAlignment, align_down(base / 16, kWindowAlignment));
  return next < kAddressLimit - kHeapLimit ? next : 0;
}

void place_window(Address base) {
  window_base = base;
  address_space = {base + kClassSpaceOffset, base + kCodeSpaceOffset, base + kMetadataSpaceOffset,
                   at_address<Link<Code>>(base + kCodeIndexOffset)};
}

Status reserve_address_space(size_t heap_bytes) {
  if (address_space.class_space != 0) return {};
  Address base = 0;
  while (!is_free_window(base, heap_bytes)) {
    base = next_window_base(base);
    if (base == 0)
      return Status::error("Could not find free addresses for classes, code and the heap");
  }
  place_window(base);
  if (!reserve_spaces() || (addresses_are_limited() && !secure_first_shares())) {
    address_space = {};
    return Status::error("Could not reserve memory for classes and code: {}", std::strerror(errno));
  }
  vm_descriptor().build = {BuildIdentity::kMagic, layout_hash()};
  options().java_home.copy(vm_descriptor().build.java_home, sizeof(BuildIdentity::java_home) - 1);
  log(LogTag::kStartup, "The window of addresses starts at {:#x}", base);
  return {};
}

Address allocate_block(Space space, size_t bytes) { return spaces[raw(space)].allocate(bytes); }
void free_block(Space space, Address block, size_t bytes) { spaces[raw(space)].free(block, bytes); }
void adopt_blocks(Space space, size_t bytes) { spaces[raw(space)].adopt(bytes); }
bool can_grow(Space space) {
  return !addresses_are_limited() ||
         spaces[raw(space)].secure(used_bytes(space) + kHeadroomBytes[raw(space)]);
}
size_t used_bytes(Space space) { return spaces[raw(space)].used_bytes(); }
size_t committed_bytes(Space space) { return spaces[raw(space)].committed_bytes(); }

}  // namespace bromo
