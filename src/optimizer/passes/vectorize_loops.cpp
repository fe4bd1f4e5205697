// Runs most iterations of a loop over primitive arrays with vector instructions.
//
// Invariant: each lane does what one iteration did, and steps keep their order. That changes the
// order only of accesses in different iterations of a batch, which a check before the loop keeps
// apart. Floating-point sums are left alone, as their order matters.
#include <algorithm>

#include "optimizer/ir/vector_program.h"
#include "optimizer/passes/passes.h"
#include "optimizer/passes/straight_loop.h"
#include "target/target_description.h"

namespace bromo::optimizer {
namespace {

// Between two polls.
constexpr int64_t kMaxElementsAtOnce = 16384;
constexpr float kMinBatches = 2;

uint32_t bytes_of(Type type) { return is_wide(type) ? 8 : 4; }

bool is_reduction(Op op) {
  return op == Op::kAdd || op == Op::kAnd || op == Op::kOr || op == Op::kXor || op == Op::kMin ||
         op == Op::kMax;
}

// Whether the low bits of its result depend only on the low bits of its operands.
bool works_on_low_bits(Op op) {
  return op == Op::kAdd || op == Op::kSub || op == Op::kMul || op == Op::kAnd || op == Op::kOr ||
         op == Op::kXor || op == Op::kShl || op == Op::kNeg;
}

class Vectorizer {
 public:
  Vectorizer(Graph& graph, const StraightLoop& straight)
      : graph_{graph},
        straight_{straight},
        loop_{straight.loop()},
        steps_{*graph.arena.make<ArenaVector<VectorStep>>(graph.arena)},
        sources_{graph.arena},
        inputs_{graph.arena},
        accesses_{graph.arena} {}

  bool plan() {
    if (straight_.counted.stride != 1 || !find_accumulator() || !choose_lanes()) return false;
    for (Node* node : straight_.body) {
      if (!(node->has(kAccesses) ? add_access(node)
                                 : node->has(kPure | kRepeatable) || node->is(Op::kAssume)))
        return false;
    }
    if (accumulator_ != nullptr && !add_reduction()) return false;
    const auto is_integer = [&](const Node* input) {
      return loop_.contains(input) || !is_floating(input->type);
    };
    const auto integers = static_cast<size_t>(std::ranges::count_if(inputs_, is_integer));
    return !accesses_.empty() && poll_needs_only_phis() &&
           1 + integers <= VectorProgram::kMaxIntegerInputs &&
           inputs_.size() - integers <= VectorProgram::kMaxFloatInputs &&
           average_trips(loop_) >= kMinBatches * static_cast<float>(lanes());
  }

  void build(Emitter& emitter) {
    emitter.move_before(loop_.preheader()->terminator());
    Node* overlap = emit_overlap_check(emitter);
    LeadingLoop leading{emitter, straight_, lanes(), overlap};
    Node* left =
        emitter.binary(Op::kSub, leading.stop, emitter.convert(Type::kLong, leading.tested));
    Node* count = emitter.binary_constant(
        Op::kAnd,
        emitter.convert(Type::kInt, emitter.binary_constant(Op::kMin, left, kMaxElementsAtOnce)),
        -lanes());
    Node* result = emit_vector_loop(emitter, leading.iteration, count);
    for (Node* phi : straight_.phis) {
      Node* change = phi == accumulator_
                         ? result
                         : emitter.binary(Op::kMul, count, emit_step(emitter, loop_, phi));
      leading.iteration.set(phi->input(1),
                            emitter.binary(phi->input(1)->op, leading.iteration[phi], change));
    }
    leading.finish();
  }

 private:
  int32_t lanes() const {
    return static_cast<int32_t>(target_description().vector_bytes / program_.lane_bytes);
  }

  // Every other phi has to be linear.
  bool find_accumulator() {
    for (Node* phi : straight_.phis) {
      if (is_linear(loop_, phi)) continue;
      const Node* next = phi->input(1);
      if (accumulator_ != nullptr || !is_integral(phi->type) || !is_reduction(next->op) ||
          (next->input(0) != phi && next->input(1) != phi)) {
        return false;
      }
      accumulator_ = phi;
    }
    return true;
  }

  bool choose_lanes() {
    uint32_t widest_element = 0;
    uint32_t widest_value = accumulator_ != nullptr ? bytes_of(accumulator_->type) : 0;
    bool needs_whole_values = accumulator_ != nullptr;
    for (const Node* node : straight_.body) {
      if (node->has(kAccesses)) {
        widest_element = std::max(widest_element, size_in_bytes(node->access.kind));
      } else if (node->has(kPure | kRepeatable) && !is_linear(loop_, node)) {
        widest_value = std::max(widest_value, bytes_of(node->type));
        needs_whole_values |= !works_on_low_bits(node->op) && !node->is(Op::kNarrow);
      }
    }
    program_.lane_bytes =
        needs_whole_values ? std::max(widest_element, widest_value) : widest_element;
    return program_.lane_bytes != 0;
  }

  bool add_access(Node* node) {
    const Access& access = node->access;
    if (!(node->is(Op::kLoad) || node->is(Op::kStore)) || access.kind == ValueKind::kReference ||
        access != Access::of_element(access.kind) || loop_.contains(node->input(0)) ||
        constant_step(loop_, node->input(1)) != 1) {
      return false;
    }
    VectorStep step{node->op, type_of(access.kind), access.kind};
    if (node->is(Op::kStore) && !set_operand(step.operands[0], node->input(2))) return false;
    const auto same = std::ranges::find_if(inputs_, [&](const Node* other) {
      return loop_.contains(other) && other->input(0) == node->input(0) &&
             other->input(1) == node->input(1);
    });
    step.number = 1 + (same - inputs_.begin());
    if (same == inputs_.end()) inputs_.push_back(node);
    accesses_.push_back(node);
    return add_step(node, step);
  }

  bool add_reduction() {
    const Node* next = accumulator_->input(1);
    program_.reduction = next->op;
    return bytes_of(next->type) == program_.lane_bytes &&
           can_vectorize({next->op, next->type}, program_.lane_bytes) &&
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
    VectorStep step{value->op, value->type};
    if (!loop_.contains(value)) {
      if (!value->is_constant()) inputs_.push_back(value);
      step.op = value->is_constant() ? Op::kConstant : Op::kParameter;
      step.number = value->is_constant() ? value->bits : static_cast<int64_t>(inputs_.size());
      return add_step(value, step);
    }
    const bool is_shift = value->is(Op::kShl) || value->is(Op::kShr) || value->is(Op::kUshr);
    if (!value->has(kPure | kRepeatable) || value->has(kTests) ||
        (is_shift && !value->input(1)->is_constant()) ||
        bytes_of(value->input(0)->type) != bytes_of(value->type) ||
        ++depth_ > VectorProgram::kMaxSteps) {
      return false;
    }
    if (is_shift) step.number = value->input(1)->bits & (8 * bytes_of(value->type) - 1);
    if (value->is(Op::kNarrow)) step.kind = static_cast<ValueKind>(value->number);
    for (size_t i = 0; i < (is_shift ? 1 : value->inputs.size()); ++i) {
      if (!set_operand(step.operands[i], value->input(i))) return false;
    }
    return add_step(value, step);
  }

  bool add_step(Node* source, const VectorStep& step) {
    steps_.push_back(step);
    sources_.push_back(source);
    const bool fits_lane = std::max(program_.lane_bytes, 4U) == bytes_of(step.type);
    return fits_lane && steps_.size() <= VectorProgram::kMaxSteps &&
           can_vectorize(step, program_.lane_bytes);
  }

  bool poll_needs_only_phis() const {
    bool is_enough = true;
    if (straight_.poll == nullptr) return true;
    straight_.poll->state->for_each_value([&](const Use& value) {
      is_enough &= !loop_.contains(value.get()) ||
                   std::ranges::any_of(straight_.phis,
                                       [&](const Node* phi) { return phi->input(1) == value; });
    });
    return is_enough;
  }

  // Not 0 if a batch could write an element that another of its lanes accesses.
  Node* emit_overlap_check(Emitter& emitter) {
    Node* none = graph_.int_constant(0);
    Node* overlap = none;
    for (size_t i = 0; i < accesses_.size(); ++i) {
      for (const Node* other : std::span{accesses_}.first(i)) {
        const Node* access = accesses_[i];
        if (access->access.location != other->access.location ||
            access->input(1) == other->input(1) ||
            (access->is(Op::kLoad) && other->is(Op::kLoad))) {
          continue;
        }
        // It is wrong for the later access to be a little ahead of the earlier.
        Node* behind = emit_first_value(emitter, loop_, other->input(1));
        Node* lead =
            emitter.binary(Op::kSub, emit_first_value(emitter, loop_, access->input(1)), behind);
        Node* is_near =
            emitter.boolean({Condition::kBelow, emitter.binary_constant(Op::kAdd, lead, -1),
                             graph_.int_constant(lanes() - 1)});
        Node* clash =
            emitter.select({Condition::kEqual, access->input(0), other->input(0)}, is_near, none);
        overlap = emitter.binary(Op::kOr, overlap, clash);
      }
    }
    return overlap;
  }

  Node* emit_vector_loop(Emitter& emitter, IterationCopy& iteration, Node* count) {
    for (Node* node : straight_.body) {
      if (is_linear(loop_, node)) iteration.set(node, emitter.emit(iteration.copy(*node)));
    }
    Node* node = graph_.new_node(
        Op::kVectorLoop, accumulator_ != nullptr ? accumulator_->type : Type::kVoid, {count});
    for (Node* input : inputs_) {
      graph_.add_input(node, loop_.contains(input) ? emitter.address(input->access, input->input(0),
                                                                     iteration[input->input(1)])
                                                   : input);
    }
    program_.steps = steps_;
    node->program = graph_.arena.make<VectorProgram>(program_);
    return emitter.insert(node);
  }

  Graph& graph_;
  const StraightLoop& straight_;
  const Loop& loop_;
  VectorProgram program_{};
  ArenaVector<VectorStep>& steps_;
  ArenaVector<Node*> sources_;  // The node that each step stands for.
  // After the count: invariants, and accesses in the loop that stand for their addresses.
  ArenaVector<Node*> inputs_;
  ArenaVector<Node*> accesses_;
  Node* accumulator_ = nullptr;
  size_t depth_ = 0;
};

}  // namespace

void vectorize_loops(Graph& graph) {
  std::optional<Emitter> emitter;
  for (const StraightLoop& straight : StraightLoop::all(graph)) {
    Vectorizer vectorizer{graph, straight};
    if (!vectorizer.plan()) continue;
    if (!emitter) emitter.emplace(graph);
    vectorizer.build(*emitter);
  }
  if (emitter) graph.analyze();
}

}  // namespace bromo::optimizer
