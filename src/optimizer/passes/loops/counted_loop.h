// Loops that count an int towards a limit, and the values that change in step with them.
#pragma once

#include <optional>

#include "optimizer/folding/emitter.h"

namespace bromo::optimizer {

// Each iteration goes on only while `tested` has not reached `limit`. There may be other exits.
struct CountedLoop {
  // Keeps products of strides far from overflow.
  static constexpr int32_t kMaxStride = 1 << 16;

  // kLong and kUntilEqual describe loops that `make_counted` may turn into kInt, and serve nothing
  // else.
  enum class Shape : uint8_t { kInt, kLong, kUntilEqual };

  static std::optional<CountedLoop> of(const Loop& loop, Shape shape = Shape::kInt);

  // The block that ends in the counter's test.
  Block* test_block() const { return exit->predecessors[0]; }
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
  Node* limit;  // Does not change in the loop.
  bool is_inclusive;
  Block* body;  // Where the test leads when the loop goes on.
  Block* exit;
};

// How often the header runs for each entry of the loop, by the profile.
inline float average_trips(const Loop& loop) {
  return loop.preheader()->frequency > 0 ? loop.header()->frequency / loop.preheader()->frequency
                                         : 0;
}

// Whether the loop makes so few trips that it needs no poll.
bool is_sure_to_end_soon(const Loop& loop);

// The kLoopEntry that ends the preheader, or null.
Node* entry_of(const Loop& loop);

// What each iteration adds to a phi of the header, if that is invariant; else null.
Node* increment_of(const Loop& loop, const Node* phi);
// Whether an int changes by the same invariant amount, wrapping, in each iteration.
bool is_linear(const Loop& loop, const Node* value);
// The amount by which a linear value changes in each iteration, if that is a constant.
std::optional<int32_t> constant_step(const Loop& loop, const Node* value);
// The constant step of a kLong offset that is made of invariants and widened linear ints. The step
// holds for as long as none of those ints wraps. `visit_widened` sees each int, with its own step.
std::optional<int64_t> offset_step(const Loop& loop, const Node* value,
                                   FunctionRef<void(Node*, int32_t)> visit_widened);
// Emits the amount by which a linear value changes in each iteration. The code may run before the
// loop.
Node* emit_step(Emitter& emitter, const Loop& loop, Node* value);
// Emits what a linear value or an offset is in the loop's first iteration. The code may run before
// the loop.
Node* emit_first_value(Emitter& emitter, const Loop& loop, Node* value);

}  // namespace bromo::optimizer
