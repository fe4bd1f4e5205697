#include "heap/long_copy.h"

#include <algorithm>

#include "heap/access.h"

namespace bromo::heap {
namespace {

// The first store to a huge page can take milliseconds, for which no pause should wait. The array
// may move meanwhile, but the heap stays mapped, and these atomic updates change nothing.
void fault_in(Thread& thread, Handle array, ValueKind kind, size_t first, size_t count) {
  uint8_t& first_byte = array.peek().field<uint8_t>(element_offset(kind, first));
  uint8_t& last_byte = array.peek().field<uint8_t>(element_offset(kind, first + count) - 1);
  const BlockedScope blocked{thread};
  for (uint8_t* byte : {&first_byte, &last_byte}) compare_and_set(*byte, 0, 0);
}

}  // namespace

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
  // The load barrier may have to copy the object of each reference.
  constexpr size_t kReferencesPerPiece = 4096;
  const ValueKind kind = type_of(to).element_kind;
  const size_t piece = kind == ValueKind::kReference ? kReferencesPerPiece
                                                     : kMaxBytesBetweenPolls >> size_log2(kind);
  bool is_whole = true;
  for_each_piece(thread, count, piece, from.peek() == to.peek() && to_index > from_index,
                 [&](size_t first, size_t length) {
                   if (count > piece) fault_in(thread, to, kind, first, length);
                   return is_whole = copy_elements(from.peek(), from_index + first, to.peek(),
                                                   to_index + first, length) == length;
                 });
  return is_whole;
}

}  // namespace bromo::heap
