// Unsafe's bulk operations, under direct buffers and memory segments. After a bus error the real
// method runs, faults again and throws. It also takes what is too long to go without a poll.
#include <cstring>

#include "codegen/intrinsics/intrinsics.h"
#include "heap/barriers.h"
#include "runtime/objects/raw_access.h"
#include "threads/poll_interval.h"

namespace bromo::codegen {
namespace {

LeafResult attempt(size_t bytes, FunctionRef<void()> access) {
  return bytes <= kMaxBytesBetweenPolls && runtime::try_raw_access(access) ? done()
                                                                           : LeafResult::kDeclined;
}

LeafResult copy_memory(Ref from, int64_t from_offset, Ref to, int64_t to_offset, int64_t bytes) {
  return attempt(bytes, [&] {
    heap::copy_primitives(at_address<void>(to.locate(to_offset)),
                          at_address<void>(from.locate(from_offset)), bytes);
  });
}

LeafResult set_memory(Ref base, int64_t offset, int64_t bytes, int32_t value) {
  return attempt(bytes, [&] { std::memset(at_address<void>(base.locate(offset)), value, bytes); });
}

}  // namespace

LeafTable raw_memory_intrinsics() {
  static const LeafMethod kMethods[] = {
      {Intrinsic::kCopyMemory, copy_memory, Writes::kHeap},
      {Intrinsic::kSetMemory, set_memory, Writes::kHeap},
  };
  return kMethods;
}

}  // namespace bromo::codegen
