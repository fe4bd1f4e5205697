// How an intrinsic works through a long array without holding up a safepoint.
//
// A leaf call cannot stop, so it answers kNeedsFrame and is made again through the runtime. There
// it pins its arrays and runs as native code would, while safepoints go on around it.
#pragma once

#include <initializer_list>

#include "codegen/leaf_methods.h"
#include "threads/poll_interval.h"
#include "threads/thread.h"

namespace bromo::codegen {

// The answer after a bus error. If the call with a frame meets one too, it throws.
inline constexpr LeafResult kFaulted = LeafResult::kNeedsFrame;

// For the runtime's exit frame, which has the arguments of the leaf `function` in its registers.
LeafResult call_leaf_with_frame(Thread* thread, Address function);

LeafResult run_long(std::initializer_list<Ref> objects, FunctionRef<LeafResult()> work);
LeafResult search_long(size_t count, size_t piece, std::initializer_list<Ref> objects,
                       FunctionRef<size_t(size_t, size_t)> find,
                       FunctionRef<LeafResult(size_t)> finish);

// `work` takes about as long as going through that many bytes. It does not decline, and touches
// only primitives of `objects`. It is copied on the rare path, so that the other keeps its
// registers.
template <typename Work>
[[gnu::always_inline]] inline LeafResult run(size_t bytes, Work work, auto... objects) {
  if (bytes <= kMaxBytesBetweenPolls) [[likely]]
    return work();
  return run_long({objects...}, Work{work});
}

// The same for work that often ends early, and so goes without a frame until a safepoint is due.
// `find(first, n)` may be repeated. It gives the place among those `n` where the work ends, or `n`.
// `finish` gets that place among all `count`. Each place is `bytes_each` of work.
template <typename Find, typename Finish>
[[gnu::always_inline]] inline LeafResult search(size_t count, size_t bytes_each, Find find,
                                                Finish finish, auto... objects) {
  constexpr size_t kPieceBytes = kMaxBytesBetweenPolls / 4;
  if (count * bytes_each <= kPieceBytes) [[likely]]
    return finish(find(0, count));
  return search_long(count, kPieceBytes / bytes_each + 1, {objects...}, Find{find}, Finish{finish});
}

}  // namespace bromo::codegen
