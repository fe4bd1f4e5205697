// Finds the rows of an exception table that cover an instruction, without reading all the others.
#pragma once

#include "base/arena.h"
#include "classfile/method_code.h"

namespace bromo::classfile {

// A binary tree over the rows, in which each node has the hull of the ranges below it. Compilers
// list rows roughly by position, so a search takes logarithmic time; at worst it reads every row.
class HandlerIndex {
 public:
  HandlerIndex(Arena& arena, Table<ExceptionHandler> rows);

  // Iterates over the covering rows in table order: `for (uint32_t number : index.covering(bci))`.
  struct Search {
    Search begin() const { return *this; }
    uint32_t end() const { return index->rows_.size(); }
    uint32_t operator*() const { return number; }
    void operator++() { number = index->find(bci, number + 1); }
    bool operator==(uint32_t other) const { return number == other; }

    const HandlerIndex* index;
    Bci bci;
    uint32_t number;
  };
  Search covering(Bci bci) const { return {this, bci, find(bci, 0)}; }

  const ExceptionHandler& operator[](uint32_t number) const { return rows_[number]; }

 private:
  struct Hull {
    Bci start{UINT32_MAX};
    Bci end{};
  };

  // Returns the first row from `first` on that covers `bci`, or the number of rows.
  uint32_t find(Bci bci, uint32_t first) const;

  std::span<ExceptionHandler> rows_;
  // Node n has the children 2n and 2n + 1. The second half of the nodes are the rows.
  std::span<Hull> hulls_;
};

}  // namespace bromo::classfile
