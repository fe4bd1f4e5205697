#include "classfile/analysis/handler_index.h"

#include <algorithm>
#include <bit>

namespace bromo::classfile {

HandlerIndex::HandlerIndex(Arena& arena, Table<ExceptionHandler> rows) {
  if (rows.empty()) return;
  rows_ = arena.make_array<ExceptionHandler>(rows.size());
  const size_t leaves = std::bit_ceil(rows_.size());
  hulls_ = arena.make_array<Hull>(2 * leaves);
  for (size_t number = 0; const ExceptionHandler row : rows) {
    rows_[number] = row;
    hulls_[leaves + number++] = {row.start, row.end};
  }
  for (size_t node = leaves - 1; node != 0; --node) {
    const Hull left = hulls_[2 * node];
    const Hull right = hulls_[2 * node + 1];
    hulls_[node] = {std::min(left.start, right.start), std::max(left.end, right.end)};
  }
}

uint32_t HandlerIndex::find(Bci bci, uint32_t first) const {
  if (first >= rows_.size()) return rows_.size();
  const size_t leaves = hulls_.size() / 2;
  for (size_t node = leaves + first;;) {
    if (hulls_[node].start <= bci && bci < hulls_[node].end) {
      if (node >= leaves) return node - leaves;
      node *= 2;
    } else {
      // Go to the largest subtree that starts just after this one. Past the last subtree, that is
      // the root.
      node = (node + 1) >> std::countr_one(node);
      if (node == 1) return rows_.size();
    }
  }
}

}  // namespace bromo::classfile
