// An index or offset as a sum of multiples of values, by which two are found to be neighbours.
#pragma once

#include <array>
#include <optional>

#include "optimizer/ir/node.h"

namespace bromo::optimizer {

// The sum wraps as the value's type does. A kInt term of a kLong stands for its widened value.
class Affine {
 public:
  explicit Affine(const Node* value);

  // `*this - other`, if that is a constant of less than about a million.
  std::optional<int32_t> distance_from(const Affine& other) const;

 private:
  struct Term {
    bool operator==(const Term&) const = default;

    const Node* value;
    uint64_t factor;
  };
  static constexpr size_t kMaxTerms = 6;

  bool add(const Node* value, uint64_t factor, int depth);
  bool add_term(const Node* value, uint64_t factor);

  Type type_;
  std::array<Term, kMaxTerms> terms_{};  // In the order of their ids, then the unused ones.
  uint64_t constant_ = 0;
};

}  // namespace bromo::optimizer
