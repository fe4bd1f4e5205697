#include "base/os/spare_memory.h"

#include <sys/mman.h>

#include <cstdlib>

#include "base/check.h"
#include "base/mutex.h"
#include "base/os/address_budget.h"
#include "base/os/os.h"

namespace bromo {
namespace {

// It is given up piece by piece, so that the program cannot take the rest before the VM does.
constexpr size_t kPieceBytes = kMiB;
constexpr size_t kPieceCount = 16;

constinit Mutex mutex;
constinit Address pieces[kPieceCount] = {};
constinit size_t held_count = 0;

}  // namespace

void keep_spare_memory() {
  if (!addresses_are_limited()) return;
  const MutexLock lock{mutex};
  while (held_count < kPieceCount) {
    // It is writable, since `ulimit -d` counts only that, and is never touched.
    void* piece =
        mmap(nullptr, kPieceBytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (piece == MAP_FAILED) return;
    pieces[held_count++] = address_of(piece);
  }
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
