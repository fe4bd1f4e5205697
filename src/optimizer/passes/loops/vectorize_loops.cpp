// Loop vectorization: runs most iterations of a loop over primitive arrays or raw memory with
// vector instructions.
//
// Invariant: each lane does what one iteration did, and steps keep their order. That changes the
// order only of accesses in different iterations of a batch, which a check before the loop keeps
// apart. Floating-point sums are left alone, as their order matters.
#include <algorithm>
#include <bit>

#include "optimizer/ir/vector_program.h"
#include "optimizer/passes/loops/main_loop.h"
#include "optimizer/passes/loops/straight_loop.h"
#include "optimizer/passes/loops/vector_accesses.h"
#include "optimizer/passes/passes.h"
#include "target/target_description.h"

namespace bromo::optimizer {
namespace {

// How many elements a vector loop takes between two polls.
constexpr int64_t kMaxElementsAtOnce = 16384;
constexpr float kMinBatches = 2;
constexpr uint32_t kLeastVectorBytes = 16;

uint32_t bytes_of(Type type) { return is_wide(type) ? 8 : 4; }

bool is_reduction(Op op) {
  return op == Op::kAdd || op == Op::kAnd || op == Op::kOr || op == Op::kXor || op == Op::kMin ||
         op == Op::kMax;
}

// Whether the low bits of the operation's result depend only on the low bits of its operands.
bool works_on_low_bits(Op op) {
  return op == Op::kAdd || op == Op::kSub || op == Op::kMul || op == Op::kAnd || op == Op::kOr ||
         op == Op::kXor || op == Op::kShl || op == Op::kNeg;
}

// Rewrites a select to a condition that vector instructions have. An unsigned one stays unsigned.
void normalize_select(VectorStep& step) {
  Condition& condition = step.condition;
  const bool is_negative =
      is_floating(step.operand_type)
          ? is_unsigned(condition)
          : condition == Condition::kLessEqual || condition == Condition::kGreaterEqual;
  if (is_negative || condition == Condition::kNotEqual) {
    condition = negated(condition, step.operand_type);
    std::swap(step.operands[2], step.operands[3]);
  }
  if (condition == Condition::kGreater || condition == Condition::kGreaterEqual) {
    condition = swapped(condition);
    std::swap(step.operands[0], step.operands[1]);
  }
}

// The phi whose next value is `value`, or is converted to `value`, as for a `long` counter. Null if
// none.
Node* phi_that_takes(const StraightLoop& straight, const Node* value) {
  const auto phi = std::ranges::find_if(straight.phis, [&](const Node* each) {
    const Node* next = each->input(1);
    return value == next || (value->is(Op::kConvert) && value->input(0) == next);
  });
  return phi == straight.phis.end() ? nullptr : *phi;
}

// Makes the program that does a loop's stores, and the reduction of `accumulator` unless that is
// null.
class Vectorizer {
 public:
  Vectorizer(Graph& graph, const StraightLoop& straight, Node* accumulator)
      : graph_{graph},
        straight_{straight},
        loop_{straight.loop()},
        direction_{straight.counted.direction()},
        steps_{*graph.arena.make<ArenaVector<VectorStep>>(graph.arena)},
        sources_{graph.arena},
        inputs_{graph.arena},
        accesses_{graph.arena, straight.counted},
        accumulator_{accumulator} {}

  bool plan() {
    if (!std::has_single_bit<uint32_t>(std::abs(straight_.counted.stride)) || !choose_lanes())
      return false;
    for (Node* node : straight_.body) {
      const bool has_no_effect = node->has(kPure | kRepeatable) || node->is(Op::kFaultGuard) ||
                                 // The remainder loop follows, and keeps the value alive.
                                 (node->is(Op::kKeepAlive) && !loop_.contains(node->input(0)));
      program_.may_fault |= node->is(Op::kFaultGuard);
      if (!has_no_effect && !(node->has(kAccesses) && add_access(node))) return false;
    }
    if (accumulator_ != nullptr && !add_reduction()) return false;
    if (may_fault() && !accesses_.can_stop_at_fault(program_.lane_bytes)) return false;
    const auto is_integer = [](const Input& input) {
      return input.is_address || !is_floating(input.node->type);
    };
    const auto integers = static_cast<size_t>(std::ranges::count_if(inputs_, is_integer));
    return std::ranges::any_of(inputs_, &Input::is_address) && poll_needs_only_phis() &&
           1 + integers <= VectorProgram::kMaxIntegerInputs &&
           inputs_.size() - integers <= VectorProgram::kMaxFloatInputs &&
           average_trips(loop_) >= kMinBatches * static_cast<float>(lanes());
  }

  int32_t lanes() const {
    return static_cast<int32_t>(program_.vector_bytes / program_.lane_bytes);
  }

  bool may_fault() const { return program_.may_fault; }
  const VectorAccesses& accesses() const { return accesses_; }

  // The emitter is in the main loop's body.
  Node* emit_vector_loop(Emitter& emitter, Node* count) {
    Node* node = graph_.new_node(
        Op::kVectorLoop, accumulator_ != nullptr ? accumulator_->type : Type::kVoid, {count});
    for (const auto [input, is_address] : inputs_) {
      Node* value = current_value(emitter, is_address ? input->input(1) : input);
      if (is_address && direction_ < 0)
        value = emitter.binary_constant(Op::kAdd, emitter.binary(Op::kSub, value, count), 1);
      graph_.add_input(node,
                       is_address ? emitter.address(input->access, input->input(0), value) : value);
    }
    program_.steps = steps_;
    node->program = graph_.arena.make<VectorProgram>(program_);
    return emitter.insert(node);
  }

 private:
  // An input of the kVectorLoop: a scalar, or an access that stands for the address of its
  // elements.
  struct Input {
    Node* node;
    bool is_address;
  };

  // What an index, a phi or an invariant is at the start of the main loop's current batch.
  Node* current_value(Emitter& emitter, Node* value) const {
    return loop_.contains(value) && accesses_.is_fixed_element(value)
               ? emitter.emit(graph_.clone(*value))
               : emit_first_value(emitter, loop_, value);
  }

  VectorStep step_for(Op op, Type type) const {
    return {op, type, std::min(program_.lane_bytes, bytes_of(type))};
  }

  bool is_index(const Node* node) const {
    return is_linear(loop_, node) || offset_step(loop_, node, [](Node*, int32_t) {});
  }

  bool choose_lanes() {
    uint32_t widest_element = 0;
    uint32_t widest_value = accumulator_ != nullptr ? bytes_of(accumulator_->type) : 0;
    bool needs_whole_values = accumulator_ != nullptr;
    for (const Node* node : straight_.body) {
      if (node->has(kAccesses)) {
        widest_element = std::max(widest_element, size_in_bytes(node->access.kind));
      } else if (node->has(kPure | kRepeatable) && !is_index(node)) {
        widest_value = std::max(widest_value, bytes_of(node->type));
        needs_whole_values |= !works_on_low_bits(node->op) && !node->is(Op::kNarrow);
      }
    }
    program_.lane_bytes =
        needs_whole_values ? std::max(widest_element, widest_value) : widest_element;
    if (program_.lane_bytes == 0) return false;
    // The remainder loop is left with half a vector, which should not outweigh what the vectors
    // save.
    program_.vector_bytes = target_description().vector_bytes;
    while (program_.vector_bytes > kLeastVectorBytes &&
           4 * average_trips(loop_) < static_cast<float>(lanes() * lanes() + 16 * lanes())) {
      program_.vector_bytes /= 2;
    }
    return true;
  }

  // Returns the input's position among those of the kVectorLoop, which start with the count.
  int64_t add_input(Node* node, bool is_address) {
    const auto same = std::ranges::find_if(inputs_, [&](const Input& other) {
      return is_address && other.is_address && other.node->input(0) == node->input(0) &&
             has_same_index(other.node, node);
    });
    const int64_t position = 1 + (same - inputs_.begin());
    if (same == inputs_.end()) inputs_.push_back({node, is_address});
    return position;
  }

  bool add_access(Node* node) {
    if (!accesses_.add(node)) return false;
    if (accesses_.is_fixed_element(node)) return true;
    VectorStep step = step_for(node->op, type_of(node->access.kind));
    step.kind = node->access.kind;
    if (node->is(Op::kStore) && !set_operand(step.operands[0], node->input(2))) return false;
    step.number = add_input(node, true);
    return add_step(node, step);
  }

  bool add_reduction() {
    const Node* next = accumulator_->input(1);
    program_.reduction = next->op;
    return bytes_of(next->type) == program_.lane_bytes &&
           can_vectorize(step_for(next->op, next->type), program_) &&
           set_operand(program_.reduced, next->input(next->input(0) == accumulator_ ? 1 : 0));
  }

  bool set_operand(uint8_t& operand, Node* value) {
    const auto position = [&] {
      return static_cast<size_t>(std::ranges::find(sources_, value) - sources_.begin());
    };
    if (position() == sources_.size() && !add_value(value)) return false;
    operand = static_cast<uint8_t>(position());
    return true;
  }

  bool add_value(Node* value) {
    VectorStep step = step_for(value->op, value->type);
    if (value->is_constant()) {
      step.number = value->bits;
    } else if (!loop_.contains(value) || accesses_.is_fixed_element(value)) {
      step.op = Op::kParameter;
      step.number = add_input(value, false);
    } else if (value->is(Op::kPhi)) {
      if (direction_ != 1 || constant_step(loop_, value) != 1 ||
          !set_operand(step.operands[0], graph_.int_constant(lanes()))) {
        return false;
      }
      step.number = add_input(value, false);
    } else if (!describe_operation(step, *value)) {
      return false;
    }
    return add_step(value, step);
  }

  bool describe_operation(VectorStep& step, const Node& value) {
    const bool is_shift = value.is(Op::kShl) || value.is(Op::kShr) || value.is(Op::kUshr);
    if (!value.has(kPure | kRepeatable) || (is_shift && !value.input(1)->is_constant()) ||
        ++depth_ > VectorProgram::kMaxSteps) {
      return false;
    }
    step.operand_type = value.input(0)->type;
    step.condition = value.condition;
    step.number = is_shift ? value.input(1)->bits & (8 * bytes_of(value.type) - 1) : 0;
    if (value.is(Op::kRound)) step.number = raw(value.rounding);
    if (value.is(Op::kNarrow)) step.kind = value.narrow_kind;
    for (size_t i = 0; i < (is_shift ? 1 : value.inputs.size()); ++i) {
      if (!set_operand(step.operands[i], value.input(i))) return false;
    }
    if (value.is(Op::kSelect)) normalize_select(step);
    return true;
  }

  bool add_step(Node* source, const VectorStep& step) {
    steps_.push_back(step);
    sources_.push_back(source);
    const bool fits_lane =
        step.type != Type::kRef && (step.type == Type::kInt || step.bytes == bytes_of(step.type));
    return fits_lane && steps_.size() <= VectorProgram::kMaxSteps && can_vectorize(step, program_);
  }

  bool poll_needs_only_phis() const {
    bool is_enough = true;
    if (straight_.poll == nullptr) return true;
    straight_.poll->state->for_each_value([&](const Use& value) {
      is_enough &= !loop_.contains(value.get()) || phi_that_takes(straight_, value) != nullptr;
    });
    return is_enough;
  }

  Graph& graph_;
  const StraightLoop& straight_;
  const Loop& loop_;
  const int32_t direction_;
  VectorProgram program_{};
  ArenaVector<VectorStep>& steps_;
  ArenaVector<Node*> sources_;  // The node that each step stands for.
  ArenaVector<Input> inputs_;
  VectorAccesses accesses_;
  Node* const accumulator_;
  size_t depth_ = 0;
};

bool accumulates_in_any_order(const Node* phi) {
  const Node* next = phi->input(1);
  const bool commutes =
      is_integral(phi->type) ? is_reduction(next->op) : next->is(Op::kMin) || next->is(Op::kMax);
  return commutes && (next->input(0) == phi || next->input(1) == phi);
}

// Plans one program for each phi that is not linear, in their order. Several programs go over the
// same elements in turn, so then none may store or fault. Empty if the loop cannot be vectorized.
ArenaVector<Vectorizer*> plan_programs(Graph& graph, const StraightLoop& straight) {
  ArenaVector<Vectorizer*> programs{graph.arena};
  bool is_possible = true;
  const auto add = [&](Node* accumulator) {
    Vectorizer& program =
        *programs.emplace_back(graph.arena.make<Vectorizer>(graph, straight, accumulator));
    is_possible =
        is_possible && program.plan() &&
        (programs.size() == 1 || !(program.accesses().has_store() || program.may_fault()));
  };
  for (Node* phi : straight.phis) {
    if (is_linear(straight.loop(), phi)) continue;
    is_possible &= accumulates_in_any_order(phi);
    add(phi);
  }
  if (programs.empty()) add(nullptr);
  if (!is_possible) programs.clear();
  return programs;
}

// The poll's state names the values that the original's phis take next: see `poll_needs_only_phis`.
void copy_poll(Emitter& emitter, const StraightLoop& straight) {
  Node* poll = emitter.graph.clone(*straight.poll);
  poll->state = emitter.graph.substituted(*poll->state, [&](Node* value) {
    const Node* phi = phi_that_takes(straight, value);
    return phi == nullptr ? value : emitter.convert(value->type, MainLoop::phi_for(phi)->input(1));
  });
  emitter.insert(poll);
}

void vectorize(Emitter& emitter, const StraightLoop& straight,
               std::span<Vectorizer* const> programs) {
  const Loop& loop = straight.loop();
  const int32_t lanes = std::ranges::max(programs, {}, &Vectorizer::lanes)->lanes();
  emitter.move_before(loop.preheader()->terminator());
  Node* must_skip = programs.front()->accesses().emit_dependence_check(emitter, lanes);
  // The iterations always depend on each other, as in a prefix sum. The loop keeps its profile, and
  // may be unrolled instead.
  if (must_skip->is_constant(1)) return;
  const MainLoop main{emitter, straight.counted, lanes, must_skip};
  Node* left = emitter.binary(Op::kSub, main.stop, emitter.convert(Type::kLong, main.tested));
  const uint32_t stride = std::abs(straight.counted.stride);
  left = emitter.binary_constant(
      Op::kAdd, emitter.binary_constant(Op::kMul, left, straight.counted.direction()), stride - 1);
  left = emitter.binary_constant(Op::kMin,
                                 emitter.binary_constant(Op::kShr, left, std::countr_zero(stride)),
                                 kMaxElementsAtOnce);
  Node* count = emitter.binary_constant(Op::kAnd, emitter.convert(Type::kInt, left), -lanes);

  const std::span<Node*> results = emitter.graph.arena.make_array<Node*>(programs.size());
  std::ranges::transform(programs, results.begin(),
                         [&](Vectorizer* each) { return each->emit_vector_loop(emitter, count); });
  if (programs.front()->may_fault()) {
    // After a fault the remainder loop meets the fault itself, and reports it.
    Node* wanted = std::exchange(count, emitter.load(kElementsDone, emitter.graph.thread()));
    main.continue_only_if(emitter, {Condition::kEqual, count, wanted});
  }
  auto result = results.begin();
  for (Node* phi : straight.phis) {
    Node* change = is_linear(loop, phi)
                       ? emitter.binary(Op::kMul, count, emit_step(emitter, loop, phi))
                       : *result++;
    Node* main_phi = MainLoop::phi_for(phi);
    main_phi->inputs[1] = emitter.binary(phi->input(1)->op, main_phi, change);
  }
  if (straight.poll != nullptr) copy_poll(emitter, straight);
  emitter.graph.jump(main.body, main.header);
}

}  // namespace

void vectorize_loops(Graph& graph) {
  std::optional<Emitter> emitter;
  for (const Loop* loop : graph.loops()) {
    const auto counted = loop->is_innermost ? CountedLoop::of(*loop) : std::nullopt;
    const auto straight = counted ? StraightLoop::of(graph.arena, *counted) : std::nullopt;
    if (!straight) continue;
    const ArenaVector<Vectorizer*> programs = plan_programs(graph, *straight);
    if (programs.empty()) continue;
    if (!emitter) emitter.emplace(graph);
    vectorize(*emitter, *straight, programs);
  }
  if (emitter) graph.analyze();
}

}  // namespace bromo::optimizer
