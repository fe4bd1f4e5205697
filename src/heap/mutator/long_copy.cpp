#include "heap/long_copy.h"

#include <algorithm>

#include "heap/access.h"

namespace bromo::heap {

void for_each_piece(Thread& thread, size_t total, size_t piece, bool backwards,
                    FunctionRef<bool(size_t, size_t)> work) {
  for (size_t done = 0; done < total; done += piece) {
    if (done != 0) thread.poll();
    const size_t count = std::min(piece, total - done);
    if (!work(backwards ? total - done - count : done, count)) return;
  }
}

bool copy_elements_polling(Thread& thread, Handle from, size_t from_index, Handle to,
                           size_t to_index, size_t count) {
  // A barrier may have to copy the object of each.
  constexpr size_t kReferencesPerPiece = 4096;
  const ValueKind kind = type_of(to).element_kind;
  const size_t piece =
      kind == ValueKind::kReference ? kReferencesPerPiece : kLongestRunBytes >> size_log2(kind);
  bool is_whole = true;
  for_each_piece(thread, count, piece, from.peek() == to.peek() && to_index > from_index,
                 [&](size_t first, size_t length) {
                   return is_whole = copy_elements(from.peek(), from_index + first, to.peek(),
                                                   to_index + first, length) == length;
                 });
  return is_whole;
}

}  // namespace bromo::heap
