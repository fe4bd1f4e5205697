// An area that grows in place. What it has not grown into has no access, so it costs nothing even
// if the program locks its memory, or the system hands out huge pages unasked.
#pragma once

#include "base/check.h"
#include "base/os/os.h"
#include "base/os/spare_memory.h"

namespace bromo {

struct MemoryUse {
  os::Access access = os::Access::kWrite;
  size_t huge_from = SIZE_MAX;  // From this offset on, huge pages are worth their memory.
};

// A reserved address range. Its owner must release it, and must keep two threads from growing it at
// once.
class Reservation {
 public:
  constexpr Reservation() = default;

  // Reserves wherever there is room. The VM exits if there is none.
  static Reservation anywhere(size_t bytes, MemoryUse use = {});
  // Returns an empty reservation if the addresses are not available.
  static Reservation at(Address start, size_t bytes, MemoryUse use);
  // Maps the addresses only as the reservation grows into them. Growing fails if something else has
  // taken them by then.
  static Reservation unclaimed_at(Address start, size_t bytes, MemoryUse use) {
    return {start, bytes, use, false};
  }
  void release();

  // Makes at least the first `bytes` usable; new memory is zero. Returns false if the system
  // refuses.
  [[nodiscard]] bool commit(size_t bytes) { return bytes <= committed_ || grow(bytes); }
  // Zeroes the range, and returns its whole pages. It may reach beyond what is committed.
  void discard(size_t offset, size_t bytes) const;
  // Turns huge pages on or off for the whole reservation, from now on.
  void allow_huge_pages(bool are_allowed);

  bool empty() const { return bytes_ == 0; }
  Address start() const { return start_; }

 private:
  constexpr Reservation(Address start, size_t bytes, MemoryUse use, bool is_claimed)
      : start_{start}, bytes_{bytes}, use_{use}, is_claimed_{is_claimed} {}

  bool grow(size_t bytes);
  bool grow_to(size_t end);

  Address start_ = 0;
  size_t bytes_ = 0;
  size_t committed_ = 0;
  MemoryUse use_{os::Access::kNone,
                 0};  // All zeros, so that a large owner needs no bytes of the file.
  bool is_claimed_ = false;
};

// An array whose elements never move, in a reservation that is never released. The VM exits if the
// memory is refused.
template <typename T>
class ReservedArray {
 public:
  void reserve(size_t count) { memory_ = Reservation::anywhere(count * sizeof(T)); }
  void commit(size_t count) {
    while (!memory_.commit(count * sizeof(T))) use_spare_memory("the VM's tables");
  }

  T* data() const { return at_address<T>(memory_.start()); }
  T& operator[](size_t index) const { return data()[index]; }

 private:
  Reservation memory_;
};

}  // namespace bromo
