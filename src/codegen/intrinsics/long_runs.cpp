#include "codegen/intrinsics/long_runs.h"

#include <algorithm>

#include "heap/pinning.h"
#include "runtime/objects/raw_access.h"

namespace bromo::codegen {

// Nothing has reached a safepoint since the first call, so the arguments are still good.
LeafResult call_leaf_with_frame(Thread* thread, Address function) {
  const auto argument = [&](uint32_t index) {
    return SavedRegisters::at(thread->anchor)[kArgumentRegisters[index]];
  };
  using Word = uint64_t;
  const LeafResult result = std::bit_cast<LeafResult (*)(Word, Word, Word, Word, Word, Word)>(
      function)(argument(0), argument(1), argument(2), argument(3), argument(4), argument(5));
  if (result == kFaulted) {
    const HandleScope scope{*thread};
    (void)runtime::raise_access_fault(*thread);  // The stub looks for a pending exception.
    return result;
  }
  BROMO_CHECK(raw(result) >= 0);
  return result;
}

LeafResult run_long(std::initializer_list<Ref> objects, FunctionRef<LeafResult()> work) {
  Thread& thread = *Thread::current();
  if (thread.anchor == 0) return LeafResult::kNeedsFrame;
  const HandleScope scope{thread};
  for (const Ref object : objects) heap::pin(thread.handle(object).peek());
  LeafResult result{};
  {
    const BlockedScope blocked{thread};
    result = work();
  }
  for (const Ref object : objects) heap::unpin(object);
  return result;
}

LeafResult search_long(size_t count, size_t piece, std::initializer_list<Ref> objects,
                       FunctionRef<size_t(size_t, size_t)> find,
                       FunctionRef<LeafResult(size_t)> finish) {
  const Thread& thread = *Thread::current();
  for (size_t first = 0; first < count; first += piece) {
    if (thread.anchor != 0 || load_relaxed(thread.poll_word) == kPollArmed) {
      return run_long(objects, [&] { return finish(first + find(first, count - first)); });
    }
    const size_t length = std::min(piece, count - first);
    if (const size_t found = find(first, length); found < length) return finish(first + found);
  }
  return finish(count);
}

}  // namespace bromo::codegen
