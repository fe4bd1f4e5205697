#include "optimizer/passes/loops/vector_accesses.h"

#include <algorithm>

namespace bromo::optimizer {
namespace {

// Whether the access goes through Unsafe, as those of buffers and memory segments do: by a byte
// offset, from an object or from null.
bool is_raw(const Node* access) { return access->input(1)->type == Type::kLong; }

}  // namespace

bool VectorAccesses::is_fixed_element(const Node* node) const {
  return node->is(Op::kLoad) && !is_raw(node) && !loop_.contains(node->input(0)) &&
         !loop_.contains(node->input(1));
}

bool VectorAccesses::add(Node* access) {
  const ValueKind kind = access->access.kind;
  // The chars of a string lie in an array of bytes.
  Access expected = is_raw(access) ? Access::at(Location::kAny, 0, kind) : Access::of_element(kind);
  expected.location = access->access.location;
  if (!(access->is(Op::kLoad) || access->is(Op::kStore)) || kind == ValueKind::kReference ||
      access->access != expected || loop_.contains(access->input(0))) {
    return false;
  }
  accesses_.push_back(access);
  if (is_raw(access)) {
    return counted_.counts_up() &&
           offset_step(loop_, access->input(1), [](Node*, int32_t) {}) == size_in_bytes(kind);
  }
  return is_fixed_element(access) || constant_step(loop_, access->input(1)) == counted_.direction();
}

bool VectorAccesses::has_store() const {
  return std::ranges::count(accesses_, Op::kStore, &Node::op) != 0;
}

bool VectorAccesses::can_stop_at_fault(uint32_t lane_bytes) const {
  return std::ranges::all_of(accesses_, [&](const Node* access) {
    return access->is(Op::kLoad) ||
           (access == accesses_.back() && size_in_bytes(access->access.kind) == lane_bytes);
  });
}

Node* VectorAccesses::emit_dependence_check(Emitter& emitter, int32_t lanes) const {
  Node* must_skip = emitter.graph.int_constant(0);
  for (size_t i = 0; i < accesses_.size(); ++i) {
    const Node* later = accesses_[i];
    must_skip = emitter.binary(Op::kOr, must_skip, emit_wrap_check(emitter, later));
    for (const Node* earlier : std::span{accesses_}.first(i)) {
      if (!may_clobber(later->access.location, earlier->access.location) ||
          (later->is(Op::kLoad) && earlier->is(Op::kLoad))) {
        continue;
      }
      must_skip = emitter.binary(Op::kOr, must_skip,
                                 is_raw(earlier) || is_raw(later)
                                     ? emit_raw_hazard(emitter, earlier, later, lanes)
                                     : emit_array_hazard(emitter, earlier, later, lanes));
    }
  }
  return must_skip;
}

// Emits a kInt that is not 0 if an int in a raw offset could wrap. Such an offset only rises, and
// the distance that the counter has to go is at least the loop's trips.
Node* VectorAccesses::emit_wrap_check(Emitter& emitter, const Node* access) const {
  const auto first_value = [&](Node* value) {
    return emitter.convert(Type::kLong, emit_first_value(emitter, loop_, value));
  };
  Node* may_wrap = emitter.graph.int_constant(0);
  offset_step(loop_, access->input(1), [&](Node* widened, int32_t step) {
    if (widened == counted_.tested) return;
    Node* distance = emitter.binary(Op::kSub, counted_.stop(emitter), first_value(counted_.tested));
    Node* last = emitter.binary(Op::kAdd, first_value(widened),
                                emitter.binary_constant(Op::kMul, distance, step));
    may_wrap = emitter.boolean({Condition::kGreater, last, emitter.graph.long_constant(INT32_MAX)});
  });
  return may_wrap;
}

Node* VectorAccesses::emit_array_hazard(Emitter& emitter, const Node* earlier, const Node* later,
                                        int32_t lanes) const {
  Graph& graph = emitter.graph;
  Node* none = graph.int_constant(0);
  if (has_same_index(later, earlier)) return none;
  Node* hazard = graph.int_constant(1);
  // Vectors always go upwards, which reverses the order of a loop that counts down.
  if (counted_.counts_up() && earlier->access.scale == later->access.scale &&
      !is_fixed_element(earlier) && !is_fixed_element(later)) {
    Node* behind = emit_first_value(emitter, loop_, earlier->input(1));
    Node* lead =
        emitter.binary(Op::kSub, emit_first_value(emitter, loop_, later->input(1)), behind);
    hazard = emitter.boolean({Condition::kBelow, emitter.binary_constant(Op::kAdd, lead, -1),
                              graph.int_constant(lanes - 1)});
  }
  return emitter.select({Condition::kEqual, later->input(0), earlier->input(0)}, hazard, none);
}

// Two places in one object keep their distance when it moves, and two objects never overlap.
Node* VectorAccesses::emit_raw_hazard(Emitter& emitter, const Node* earlier, const Node* later,
                                      int32_t lanes) const {
  const int64_t bytes = size_in_bytes(earlier->access.kind);
  if (bytes != size_in_bytes(later->access.kind) || is_fixed_element(earlier) ||
      is_fixed_element(later)) {
    return emitter.graph.int_constant(1);
  }
  const auto first_address = [&](const Node* access) {
    return emitter.address(access->access, access->input(0),
                           emit_first_value(emitter, loop_, access->input(1)));
  };
  Node* behind = first_address(earlier);
  Node* lead = emitter.binary(Op::kSub, first_address(later), behind);
  return emitter.boolean({Condition::kBelow, emitter.binary_constant(Op::kAdd, lead, -1),
                          emitter.graph.long_constant(lanes * bytes - 1)});
}

}  // namespace bromo::optimizer
