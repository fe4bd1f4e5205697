// How this layer reaches the memory of a VM that is standing still: its own, or another's.
//
// Metadata and code lie at their own addresses, and `address_space` describes them. So do the
// regions of the heap, once fetched. All else has to be copied.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "base/function_ref.h"
#include "layout/objects/region.h"
#include "target/frame_stage.h"

namespace bromo::heapwalk {

struct ThreadRegisters {
  int os_id;
  StackRegisters stack;
  std::vector<uint64_t> general;
};

class Memory {
 public:
  // False if any of it is missing.
  virtual bool read(Address from, void* to, size_t bytes) = 0;
  virtual bool fetch(RegionIndex region) = 0;

  // Otherwise a thread may have been stopped at any instruction.
  virtual bool is_at_safepoint() const { return false; }
  // Of each thread that may have been stopped in Java code.
  virtual std::span<const ThreadRegisters> registers() { return {}; }

  // Runs code that trusts metadata. False if damage made it fail, without running its destructors.
  virtual bool attempt(FunctionRef<void()> action) = 0;

  // Says how far a long step has come. A `total` of 0 means that it is not known.
  virtual void note_progress(const char* /*step*/, size_t /*done*/, size_t /*total*/) {}

  template <typename T>
  std::optional<T> read_value(const T* from) {
    T value;
    return read(address_of(from), &value, sizeof value) ? std::optional{value} : std::nullopt;
  }

  // Leaves `to` empty if any of it is missing. No array in a VM is longer than the bound.
  template <typename T>
  bool read_array(const T* from, size_t count, std::vector<T>& to) {
    if (count > kGiB / sizeof(T)) return false;
    to.resize(count);
    if (count == 0 || read(address_of(from), to.data(), count * sizeof(T))) return true;
    to.clear();
    return false;
  }

  // The same for the elements between two pointers, which damage may have put any distance apart.
  template <typename T>
  bool read_range(const T* from, const T* end, std::vector<T>& to) {
    const size_t bytes = address_of(end) - address_of(from);
    return bytes % sizeof(T) == 0 && read_array(from, bytes / sizeof(T), to);
  }

 protected:
  ~Memory() = default;
};

// What could not be read, or is not certain, as sentences.
using Caveats = std::vector<std::string>;

}  // namespace bromo::heapwalk
