// A batch does all its accesses of one stream before any of a later stream. That is wrong only if
// two accesses overlap which the loop does in the other order.
//
// Addresses are compared only once, since two places in one object keep their distance when it
// moves, and two objects never overlap.
#include "optimizer/passes/vectorizer/dependences.h"

#include <algorithm>

namespace bromo::optimizer {
namespace {

using Shape = Stream::Shape;

// The distances in bytes, strictly between these two, at which a later stream conflicts with an
// earlier one.
struct Window {
  int64_t below = INT64_MAX;
  int64_t above = INT64_MIN;
};

// A batch that faults is run again, so a store that it has done must not have changed its loads.
bool must_be_repeatable(const Streams& streams, const Stream& earlier, const Stream& later) {
  return streams.may_fault_between_stores() && !earlier.is_store() &&
         &later != &streams.all().back();
}

// The streams have the same step.
Window conflict_window(const Streams& streams, const Stream& earlier, const Stream& later,
                       int32_t iterations) {
  Window window;
  for (int32_t i = 0; i < static_cast<int32_t>(earlier.extent()); ++i) {
    for (int32_t j = 0; j < static_cast<int32_t>(later.extent()); ++j) {
      if (earlier.members[i] == nullptr || later.members[j] == nullptr) continue;
      // By how many iterations the earlier stream's access may be ahead of the later one's.
      int64_t least_lead = streams.comes_before(earlier.members[i], later.members[j]) ? 1 : 0;
      if (must_be_repeatable(streams, earlier, later)) least_lead = 1 - iterations;
      for (const int64_t lead : {least_lead, int64_t{iterations - 1}}) {
        const int64_t meeting =
            lead * earlier.step + i * earlier.element_bytes() - j * later.element_bytes();
        window.below = std::min(window.below, meeting - later.element_bytes());
        window.above = std::max(window.above, meeting + earlier.element_bytes());
      }
    }
  }
  return window;
}

void for_each_aliasing_pair(const Streams& streams,
                            FunctionRef<void(const Stream&, const Stream&)> visit) {
  for (const Stream& later : streams.all()) {
    for (const Stream& earlier : std::span{streams.all().data(), &later}) {
      if ((earlier.is_store() || later.is_store()) &&
          may_clobber(earlier.lowest()->access.location, later.lowest()->access.location) &&
          may_clobber(later.lowest()->access.location, earlier.lowest()->access.location)) {
        visit(earlier, later);
      }
    }
  }
}

std::optional<int32_t> known_distance(const Stream& earlier, const Stream& later) {
  return earlier.step == later.step ? distance_between(*later.lowest(), *earlier.lowest())
                                    : std::nullopt;
}

class DependenceChecks {
 public:
  DependenceChecks(Emitter& emitter, const LoopBody& body, const Streams& streams, Node* trips)
      : ir_{emitter},
        body_{body},
        streams_{streams},
        addresses_{emitter.graph.arena.make_array<Node*>(streams.all().size())},
        trips_{trips},
        safe_trips_{trips} {}

  Node* emit(int32_t iterations) {
    for (const Stream& stream : streams_.all()) {
      for (const Node* member : stream.members) {
        if (member != nullptr && is_raw(*member)) check_wrapping(*member);
      }
    }
    for_each_aliasing_pair(streams_, [&](const Stream& earlier, const Stream& later) {
      if (earlier.shape == Shape::kGathered || later.shape == Shape::kGathered) {
        check_objects(*earlier.lowest(), *later.lowest());
      } else if (earlier.step != later.step) {
        check_whole_ranges(earlier, later);
      } else if (!known_distance(earlier, later)) {
        const Window window = conflict_window(streams_, earlier, later, iterations);
        Node* behind = address_of(earlier);
        refuse_between(ir_.binary(Op::kSub, address_of(later), behind),
                       ir_.graph.long_constant(window.below),
                       ir_.graph.long_constant(window.above));
      }
    });
    return safe_trips_;
  }

 private:
  void refuse_if(Test test) {
    safe_trips_ = ir_.select(test, ir_.graph.int_constant(0), safe_trips_);
  }

  void refuse_between(Node* value, Node* below, Node* above) {
    Node* lowest = ir_.binary_constant(Op::kAdd, below, 1);
    Node* excess = ir_.binary(Op::kSub, value, lowest);
    refuse_if({Condition::kBelow, excess, ir_.binary(Op::kSub, above, lowest)});
  }

  Node* address_of(const Stream& stream) {
    Node*& anchor = addresses_[stream.anchor];
    if (anchor == nullptr)
      anchor = emit_first_address(ir_, body_.loop, streams_.all()[stream.anchor]);
    return ir_.binary_constant(Op::kAdd, anchor, stream.distance);
  }

  // How far something that takes such steps gets from the first iteration to the last.
  Node* travel(int64_t step) {
    Node* last = ir_.binary_constant(Op::kAdd, ir_.convert(Type::kLong, trips_), -1);
    return ir_.binary_constant(Op::kMul, last, step);
  }

  // An int in a raw offset only rises.
  void check_wrapping(const Node& access) {
    offset_step(body_.loop, access.input(1), [&](Node* widened, int32_t step) {
      if (widened == body_.counted.tested) return;
      Node* first = ir_.convert(Type::kLong, emit_first_value(ir_, body_.loop, widened));
      refuse_if({Condition::kGreater, ir_.binary(Op::kAdd, first, travel(step)),
                 ir_.graph.long_constant(INT32_MAX)});
    });
  }

  void check_objects(const Node& first, const Node& second) {
    if (first.input(0)->type == Type::kRef && second.input(0)->type == Type::kRef) {
      refuse_if({Condition::kEqual, first.input(0), second.input(0)});
    } else {
      safe_trips_ = ir_.graph.int_constant(0);
    }
  }

  void check_whole_ranges(const Stream& first, const Stream& second) {
    const auto bytes_of_all = [](const Stream& stream) {
      return int64_t{stream.extent()} * stream.element_bytes();
    };
    Node* below = ir_.binary_constant(
        Op::kSub, travel(std::min(first.step, 0) - std::max(second.step, 0)), bytes_of_all(second));
    Node* above = ir_.binary_constant(
        Op::kAdd, travel(std::max(first.step, 0) - std::min(second.step, 0)), bytes_of_all(first));
    Node* behind = address_of(first);
    refuse_between(ir_.binary(Op::kSub, address_of(second), behind), below, above);
  }

  Emitter& ir_;
  const LoopBody& body_;
  const Streams& streams_;
  std::span<Node*> addresses_;
  Node* const trips_;
  Node* safe_trips_;
};

}  // namespace

bool has_certain_dependence(const Streams& streams, int32_t iterations) {
  bool is_certain = false;
  for_each_aliasing_pair(streams, [&](const Stream& earlier, const Stream& later) {
    if (earlier.shape == Shape::kGathered || later.shape == Shape::kGathered) {
      is_certain |= earlier.lowest()->input(0) == later.lowest()->input(0);
    } else if (const auto distance = known_distance(earlier, later)) {
      const Window window = conflict_window(streams, earlier, later, iterations);
      is_certain |= *distance > window.below && *distance < window.above;
    }
  });
  return is_certain;
}

Node* emit_independent_trips(Emitter& emitter, const LoopBody& body, const Streams& streams,
                             int32_t iterations, Node* trips) {
  return DependenceChecks{emitter, body, streams, trips}.emit(iterations);
}

// The index is widened, since that of an access which may be skipped can be negative.
Node* emit_first_address(Emitter& emitter, const Loop& loop, const Stream& stream) {
  const Node& access = *stream.lowest();
  Node* index = emitter.convert(Type::kLong, emit_first_value(emitter, loop, access.input(1)));
  return emitter.address(access.access, access.input(0), index);
}

}  // namespace bromo::optimizer
