// Loops that count an int towards a limit, and the values that change in step with them.
#pragma once

#include <optional>

#include "optimizer/ir/emitter.h"

namespace bromo::optimizer {

// Each iteration goes on only while `tested` has not reached `limit`. There may be other exits.
struct CountedLoop {
  // Keeps products of strides far from overflow.
  static constexpr int32_t kMaxStride = 1 << 16;

  // The last two are loops that `make_counted` may turn into the first, and serve nothing else.
  enum class Shape : uint8_t { kInt, kLong, kUntilEqual };

  static std::optional<CountedLoop> of(const Loop& loop, Shape shape = Shape::kInt);

  bool counts_up() const { return stride > 0; }
  int32_t direction() const { return counts_up() ? 1 : -1; }

  // The first value that fails the test, as a kLong.
  Node* stop(Emitter& emitter) const;
  // Holds if `tested` cannot wrap around, and so is sure to fail the test in the end.
  Test cannot_wrap(Emitter& emitter) const;
  bool is_known_not_to_wrap(const Facts& limit_facts) const;

  const Loop* loop;
  Node* counter;  // A phi of the header.
  Node* tested;   // The counter, or the counter plus a constant.
  int32_t stride;
  Node* limit;  // Invariant.
  bool is_inclusive;
  Block* body;  // Where the test leads when the loop goes on.
  Block* exit;
};

// Runs of the header for each entry, by the profile.
inline float average_trips(const Loop& loop) {
  return loop.preheader()->frequency > 0 ? loop.header()->frequency / loop.preheader()->frequency
                                         : 0;
}

// The kLoopEntry that ends the preheader, or null.
Node* entry_of(const Loop& loop);

// What each iteration adds to a phi of the header, if that is invariant; else null.
Node* increment_of(const Loop& loop, const Node* phi);
// Whether an int changes by the same invariant amount, wrapping, in each iteration.
bool is_linear(const Loop& loop, const Node* value);
// That amount, if it is linear and the amount is a constant.
std::optional<int32_t> constant_step(const Loop& loop, const Node* value);
// The same for a kLong offset that is made of invariants and widened linear ints. It holds for as
// long as none of those wraps; `visit_widened` sees each, with its own step.
std::optional<int64_t> offset_step(const Loop& loop, const Node* value,
                                   FunctionRef<void(Node*, int32_t)> visit_widened);
// These two need a linear value, and emit code that may run before the loop. The second also takes
// an offset.
Node* emit_step(Emitter& emitter, const Loop& loop, Node* value);
Node* emit_first_value(Emitter& emitter, const Loop& loop, Node* value);

}  // namespace bromo::optimizer
