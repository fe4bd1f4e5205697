#include "target/code_patching.h"

#include <algorithm>
#include <array>
#include <map>

#include "base/check.h"
#include "base/mutex.h"

namespace bromo {
namespace {

// The oldest bytes that an instruction cache could still hold. A processor with coherent caches, or
// an emulator, would never show that a write has not been flushed.
class FlushedCopy {
 public:
  // `visit(bytes in memory, their copy)` gets the range in pieces.
  void for_each_piece(Address start, size_t bytes, auto visit) {
    const MutexLock lock{mutex_};
    for (const Address end = start + bytes; start < end;) {
      const Address line = align_down(start, kLineBytes);
      const size_t count = std::min(end, line + kLineBytes) - start;
      visit(std::span{at_address<uint8_t>(start), count}, &lines_[line][start - line]);
      start += count;
    }
  }

 private:
  static constexpr size_t kLineBytes = 1024;

  Mutex mutex_;
  std::map<Address, std::array<uint8_t, kLineBytes>> lines_;
};

FlushedCopy& flushed_copy() {
  static auto* const copy = new FlushedCopy;
  return *copy;
}

}  // namespace

void flush_code(Address start, size_t bytes) {
  __builtin___clear_cache(at_address<char>(start), at_address<char>(start + bytes));
  if (!kAssertions) return;
  flushed_copy().for_each_piece(
      start, bytes, [](std::span<uint8_t> code, uint8_t* copy) { std::ranges::copy(code, copy); });
}

void publish_code(Address start, size_t bytes) {
  flush_code(start, bytes);
  synchronize_contexts();
}

bool is_flushed(Address start, size_t bytes) {
  bool is_equal = true;
  flushed_copy().for_each_piece(start, bytes, [&](std::span<uint8_t> code, const uint8_t* copy) {
    is_equal = is_equal && std::equal(code.begin(), code.end(), copy);
  });
  return is_equal;
}

}  // namespace bromo
