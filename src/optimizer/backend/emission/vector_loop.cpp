// Each step of the program keeps a vector register to itself.
#include "optimizer/backend/emission/vector_loop.h"

#include <bit>
#include <cmath>

#include "optimizer/backend/emission/lane_assembler.h"
#include "optimizer/backend/selection/instruction.h"
#include "target/target_description.h"

namespace bromo::optimizer::machine {
namespace {

using Vector = LaneAssembler::Vector;

// The accumulator and the two temporaries hold the floating-point inputs until the loop starts.
constexpr Vector kAccumulator = kCFloatResultRegister;
// Counts the elements that are done. Before the loop it is a temporary.
constexpr Register kCounter = kResultRegister;

Vector register_of(size_t step) {
  return static_cast<Vector>(step + VectorProgram::kMaxFloatInputs);
}

int64_t identity_of(Op reduction, Type type) {
  if (reduction != Op::kMin && reduction != Op::kMax) return reduction == Op::kAnd ? -1 : 0;
  const float infinity = reduction == Op::kMin ? INFINITY : -INFINITY;
  if (type == Type::kFloat) return std::bit_cast<int32_t>(infinity);
  if (type == Type::kDouble) return std::bit_cast<int64_t>(double{infinity});
  return reduction == Op::kMin ? Facts::of(type).max : Facts::of(type).min;
}

class VectorLoopEmitter {
 public:
  VectorLoopEmitter(Masm& masm, const Node& node, FunctionRef<void(uint32_t)> note_fault)
      : masm_{masm}, node_{node}, note_fault_{note_fault} {}

  void emit(Label& end) {
    const bool reduces = node_.type != Type::kVoid;
    for_each_step([&](const VectorStep& step, Vector to) { broadcast_input(step, to); });
    for_each_step([&](const VectorStep& step, Vector to) {
      if (step.op == Op::kPhi) lanes_->add_lane_numbers(to, kCounter);
    });
    if (reduces)
      broadcast_constant(program_.lane_bytes, kAccumulator,
                         identity_of(*program_.reduction, node_.type));
    masm_.move(Size::k32, kCounter, 0);

    Label next_batch;
    masm_.align(target_description().loop_alignment);
    masm_.bind(next_batch);
    emit_batch();
    masm_.add(Size::k32, kCounter, kCounter, program_.vector_bytes / program_.lane_bytes);
    masm_.branch(Predicate::kLess, Size::k32, kCounter, kCArgumentRegisters[0], next_batch);
    masm_.bind(end);
    if (program_.may_fault) {
      masm_.store(Size::k32, Memory{kThreadRegister, kElementsDone.offset}, kCounter);
    }

    if (reduces)
      lanes_->combine_lanes(*program_.reduction, node_.type, kAccumulator, register_of(0));
    lanes_->finish();
    if (is_integral(node_.type)) {
      masm_.float_to_bits(size_of(node_.type), kCResultRegister, kAccumulator);
    }
  }

 private:
  void for_each_step(auto visit) const {
    for (size_t i = 0; i < program_.steps.size(); ++i) visit(program_.steps[i], register_of(i));
  }

  // The input's position among the inputs that travel in the same kind of register.
  size_t rank_of(int64_t input) const {
    const bool floating = is_floating(node_.input(static_cast<size_t>(input))->type);
    return static_cast<size_t>(std::ranges::count_if(
        node_.inputs.first(static_cast<size_t>(input)),
        [&](const Use& other) { return is_floating(other->type) == floating; }));
  }

  Memory elements(const VectorStep& step) const {
    return {kCArgumentRegisters[rank_of(step.number)], kCounter,
            static_cast<Scale>(size_log2(step.kind))};
  }

  void broadcast_constant(uint32_t bytes, Vector to, int64_t bits) {
    masm_.move(Size::k64, kCounter, bits);
    lanes_->broadcast(bytes, to, kCounter);
  }

  void broadcast_input(const VectorStep& step, Vector to) {
    if (step.op == Op::kConstant) return broadcast_constant(step.bytes, to, step.number);
    if (step.op != Op::kParameter && step.op != Op::kPhi) return;
    if (is_floating(step.type))
      return lanes_->broadcast(step.bytes, to, static_cast<Vector>(rank_of(step.number)));
    lanes_->broadcast(step.bytes, to, kCArgumentRegisters[rank_of(step.number)]);
  }

  void note_access(uint32_t offset) {
    if (program_.may_fault) note_fault_(offset);
  }

  void emit_step(const VectorStep& step, Vector to) {
    std::array<Vector, 4> operands{};
    std::ranges::transform(step.operands, operands.begin(), register_of);
    switch (step.op) {
      case Op::kConstant:
      case Op::kParameter:
      case Op::kPhi: return;
      case Op::kLoad: return note_access(lanes_->load(step, to, elements(step)));
      case Op::kStore: return note_access(lanes_->store(step, elements(step), operands[0]));
      default: return lanes_->compute(step, to, operands);
    }
  }

  void emit_batch() {
    for_each_step([&](const VectorStep& step, Vector to) { emit_step(step, to); });
    if (node_.type != Type::kVoid) {
      lanes_->binary(*program_.reduction, node_.type, program_.lane_bytes, kAccumulator,
                     kAccumulator, register_of(program_.reduced));
    }
    for_each_step([&](const VectorStep& step, Vector to) {
      if (step.op == Op::kPhi)
        lanes_->binary(Op::kAdd, step.type, step.bytes, to, to, register_of(step.operands[0]));
    });
  }

  Masm& masm_;
  const Node& node_;
  FunctionRef<void(uint32_t)> note_fault_;
  const VectorProgram& program_ = *node_.program;
  const std::unique_ptr<LaneAssembler> lanes_ = LaneAssembler::make(masm_, program_);
};

}  // namespace

void emit_vector_loop(Masm& masm, const Node& node, Label& end,
                      FunctionRef<void(uint32_t)> note_fault) {
  VectorLoopEmitter{masm, node, note_fault}.emit(end);
}

}  // namespace bromo::optimizer::machine
