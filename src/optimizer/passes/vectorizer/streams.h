// A loop's accesses, grouped by the stretches of memory that they move through.
#pragma once

#include <array>

#include "optimizer/passes/vectorizer/loop_body.h"

namespace bromo::optimizer {

// The loads, or the stores, that share the elements which one iteration steps over, as `a[2 * i]`
// and `a[2 * i + 1]` do.
struct Stream {
  static constexpr uint32_t kMaxStride = 8;

  enum class Shape : uint8_t {
    kFixed,     // Loads one element, and stayed in the loop only because a store might change it.
    kLinear,    // Moves by `step`.
    kGathered,  // Loads at indices that the loop computes.
  };

  Node* lowest() const { return members[0]; }
  bool is_store() const { return lowest()->is(Op::kStore); }
  int32_t element_bytes() const {
    return static_cast<int32_t>(size_in_bytes(lowest()->access.kind));
  }
  // In elements.
  uint32_t stride() const { return shape == Shape::kLinear ? std::abs(step) / element_bytes() : 1; }
  // The number of elements from the lowest member to the highest.
  uint32_t extent() const;
  bool has_gaps() const;

  Shape shape;
  int32_t step = 0;                         // In bytes for each iteration.
  std::array<Node*, kMaxStride> members{};  // By their distance from the lowest. Null is a gap.
  // A batch accesses the streams in this order. A load may wait until the next store.
  uint32_t turn = 0;
  // The stream's address is that of an earlier one, or its own, plus so many bytes.
  uint32_t anchor = 0;
  int32_t distance = 0;
};

class Streams : Immovable {
 public:
  Streams(Arena& arena, const LoopBody& body) : body_{body}, streams_{arena} {}

  // False if an access fits no stream.
  bool analyze();

  // By their turns.
  std::span<const Stream> all() const { return streams_; }
  size_t index_of(const Node* access) const;
  bool comes_before(const Node* first, const Node* second) const {
    return body_.position(first) < body_.position(second);
  }
  // Whether lanes hold the iterations last first, because no stream goes upwards.
  bool is_descending() const;
  // Whether a batch could fault in one store after it has done another.
  bool may_fault_between_stores() const;

 private:
  bool add(Node* access);
  std::optional<int64_t> step_of(const Node& access) const;
  bool can_access_whole_vectors(const Stream& stream) const;
  void assign_turns();
  void share_addresses();

  const LoopBody& body_;
  ArenaVector<Stream> streams_;
};

// How many bytes `access` lies above `other` in each iteration, if that is a constant.
std::optional<int32_t> distance_between(const Node& access, const Node& other);

// Whether the access goes through Unsafe, as those of buffers and memory segments do: by a byte
// offset, from an object or from null.
inline bool is_raw(const Node& access) { return access.input(1)->type == Type::kLong; }

}  // namespace bromo::optimizer
