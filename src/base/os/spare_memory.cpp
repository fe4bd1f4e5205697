#include "base/os/spare_memory.h"

#include <sys/mman.h>

#include <cstdlib>

#include "base/check.h"
#include "base/mutex.h"
#include "base/os/address_budget.h"
#include "base/os/os.h"

namespace bromo {
namespace {

// The spare memory is released piece by piece, so that the program cannot take the rest before the
// VM does.
constexpr size_t kPieceBytes = kMiB;
constexpr size_t kPieceCount = 16;

constinit Mutex mutex;
constinit Address pieces[kPieceCount] = {};
constinit size_t held_count = 0;

// Returns 0 if the system refuses. The memory is never touched, but is writable, since `ulimit -d`
// counts only writable memory.
Address hold_back(size_t bytes) {
  void* memory = mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  return memory == MAP_FAILED ? 0 : address_of(memory);
}

}  // namespace

void keep_spare_memory() {
  if (!addresses_are_limited()) return;
  const MutexLock lock{mutex};
  while (held_count < kPieceCount && (pieces[held_count] = hold_back(kPieceBytes)) != 0)
    ++held_count;
}

SpareMemoryScope::SpareMemoryScope() {
  constexpr size_t kLeastBytes = 256 * kKiB;
  if (!addresses_are_limited()) return;
  while (bytes_ >= kLeastBytes && (start_ = hold_back(bytes_)) == 0) bytes_ /= 2;
}

SpareMemoryScope::~SpareMemoryScope() {
  if (start_ != 0) os::unmap_memory(start_, bytes_);
}

void use_spare_memory(const char* purpose) {
  const MutexLock lock{mutex};
  if (held_count == 0) exit_for_lack_of_memory(purpose);
  os::unmap_memory(pieces[--held_count], kPieceBytes);
}

void* reallocate_needed(void* block, size_t bytes, const char* purpose) {
  for (;; use_spare_memory(purpose)) {
    if (void* moved = std::realloc(block, bytes)) return moved;
  }
}

}  // namespace bromo
