// Selects vector instructions for SSE4.2, AVX2 and AVX-512. What has no instruction is made of
// several, whose intermediate values the allocator treats like any other.
#pragma once

#include "optimizer/backend/selection/lane_selector.h"
#include "optimizer/backend/x64/vector_instruction.h"

namespace bromo::optimizer::machine {

class VectorSelector : public LaneSelector {
 protected:
  using LaneSelector::LaneSelector;

 private:
  using VectorOp = x64::VectorOp;
  using Form = VectorInstruction::Form;

  // One instruction, as long as its longest vector. `type` is the result's.
  struct Step {
    VectorOp op{};
    Type type = Type::kVoid;
    Lanes left{};
    Lanes right{};
    uint8_t immediate = 0;
    Lanes accumulator{};
    Lanes extra{};
    x64::Masking masking = x64::Masking::kNone;
    Form form = Form::kCompute;
  };

  // A constant, or one for all lanes in the first long of `lanes`, or one in each of its lanes.
  struct ShiftCount {
    uint32_t constant = 0;
    Lanes lanes{};
    bool is_for_each_lane = false;
  };

  // --- vector_selector.cpp: nodes, operands and memory

  Lanes compute(const Node& node) final;
  void copy(Lanes value) final { emit_unary(VectorOp::kMovaps, value.type, value); }
  Lanes compute_lanewise(const Node& node);
  Lanes fused_multiply_add(const Node& node);
  // For the right operand of one instruction, which may then do the load.
  Lanes lanes_or_memory(const Node* node);
  bool can_fold_lanes(const Node* node) const;

  Lanes emit(const Step& step);
  Lanes emit(VectorOp op, Lanes left, Lanes right, uint8_t immediate = 0) {
    return emit({op, left.type, left, right, immediate});
  }
  Lanes emit_unary(VectorOp op, Type type, Lanes from, uint8_t immediate = 0) {
    return emit({op, type, {}, from, immediate});
  }
  // For an instruction named Store, whose destination is then a register.
  Lanes emit_store(VectorOp op, Type type, Lanes from, uint8_t immediate = 0) {
    return emit(
        {.op = op, .type = type, .immediate = immediate, .extra = from, .form = Form::kStore});
  }
  Lanes emit(x64::VectorShift shift, Lanes value, uint32_t count);

  Lanes load(const Node& node);
  void store(const Node& node) final;
  Lanes access_by_indices(const Node& node);

  // --- vector_arithmetic.cpp

  Lanes unary(Op op, Lanes value);
  Lanes binary(Op op, Lanes left, Lanes right);
  Lanes binary(Op op, Lanes left, int64_t right) {
    return binary(op, left, splat(left.type, right));
  }
  Lanes multiply(Lanes left, Lanes right);
  Lanes multiply_high(VectorOp widening, Lanes left, Lanes right);
  Lanes float_extremum(Op op, Lanes left, Lanes right);
  Lanes saturate(Op op, Lanes left, Lanes right);
  Lanes count_bits(Lanes value);
  Lanes reverse_bits(Lanes value);
  Lanes shift(const Node& node);
  Lanes shift(Op op, Lanes value, const ShiftCount& count);
  Lanes shift(Op op, Lanes value, uint32_t count) { return shift(op, value, ShiftCount{count}); }
  Lanes shift_bytes(Op op, Lanes value, const ShiftCount& count);
  Lanes shift_bit_by_bit(Op op, Lanes value, Lanes counts);

  // --- vector_masks.cpp

  Lanes compare(Condition condition, Lanes left, Lanes right) final;
  Lanes compare_integers(Condition condition, Lanes left, Lanes right);
  Lanes compare_floats(Condition condition, Lanes left, Lanes right, bool sets_mask_register);
  void compare_into_mask_register(Condition condition, Lanes left, Lanes right);
  bool goes_straight_to_mask_register(const Node* mask) const;
  // Null stands for all the lanes of `type`. No other bit of the register is set.
  void set_mask_register(const Node* mask, Type type);
  Lanes read_mask_register(Type mask);
  Lanes blend(const Node& node);
  Lanes blend(Lanes mask, Lanes if_set, Lanes if_clear);
  Lanes mask_to_bits(const Node* mask);
  Lanes bits_to_mask(Type type, Lanes bits);
  Lanes compress_or_expand(const Node& node);

  // --- vector_shuffles.cpp: all that moves data between lanes

  Lanes broadcast(Type type, Lanes scalar) final;
  Lanes extract(Lanes vector, uint32_t lane);
  Lanes upper_half(Lanes vector);
  Lanes reduce(Op op, Lanes vector);
  // With zeros after its bytes, in all of the register.
  Lanes zero_padded(Lanes vector);
  Lanes resize_integers(Type type, Lanes from, bool is_signed);
  Lanes truncate(Type type, Lanes from);
  Lanes convert(Type type, Lanes from);
  Lanes float_to_integer(Type type, Lanes from);
  // Nothing unless the indices are constant, and the processor has no one instruction for them.
  Lanes permute_by_constant(const Node& node);
  Lanes permute(Lanes indices, Lanes table);
  Lanes permute(Lanes indices, Lanes first, Lanes second);

  const VectorLevel level_ = vector_level();
};

}  // namespace bromo::optimizer::machine
