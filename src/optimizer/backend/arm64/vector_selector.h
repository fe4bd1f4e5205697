// Selects NEON instructions. They work on all 16 bytes, also for a shorter vector.
#pragma once

#include "optimizer/backend/arm64/instruction.h"
#include "optimizer/backend/selection/lane_selector.h"

namespace bromo::optimizer::machine {

class VectorSelector : public LaneSelector {
 protected:
  using LaneSelector::LaneSelector;

 private:
  using VectorOp = arm64::VectorOp;
  using Form = VectorInstruction::Form;

  // One instruction. `type` is the result's.
  struct Step {
    VectorOp op{};
    Size lane = Size::k8;
    Type type = Type::kVoid;
    Lanes left{};
    Lanes right{};
    Lanes accumulator{};
    uint32_t immediate = 0;
    Form form = Form::kCompute;
  };

  // --- vector_selector.cpp: nodes, memory and masks

  Lanes compute(const Node& node) final;
  void copy(Lanes value) final { emit({.type = value.type, .left = value, .form = Form::kCopy}); }
  void store(const Node& node) final;
  void begin_access(Form form, const Node& node, Type type);

  Lanes emit(const Step& step);
  // These two have the lanes of `left`.
  Lanes emit(VectorOp op, Lanes left, Lanes right = {Type::kVoid, lir::Value::kNone, nullptr}) {
    return emit({op, lane_size(left.type), left.type, left, right});
  }
  Lanes emit_by(VectorOp op, Lanes left, uint32_t immediate) {
    return emit({op, lane_size(left.type), left.type, left, {}, {}, immediate});
  }
  static Size lane_size(Type type) { return size_of(lane_kind(type)); }

  Lanes compare(Condition condition, Lanes left, Lanes right) final;
  Lanes blend(Lanes mask, Lanes if_set, Lanes if_clear);
  Lanes lane_bits_of(Type mask);
  Lanes mask_to_bits(Lanes mask);
  Lanes bits_to_mask(Type type, Lanes bits);

  // --- vector_arithmetic.cpp

  Lanes compute_lanewise(const Node& node);
  Lanes try_fusing(const Node& node);
  Lanes unary(Op op, Lanes value);
  Lanes binary(Op op, Lanes left, Lanes right);
  Lanes multiply_longs(Lanes left, Lanes right);
  // The sums of neighbouring unsigned bytes, in the lanes of `type`.
  Lanes add_up_bytes(Type type, Lanes bytes);
  Lanes shift(Op op, Lanes value, uint32_t count);
  Lanes shift(Op op, Lanes value, Lanes counts);

  // --- vector_shuffles.cpp: all that moves data between lanes

  Lanes broadcast(Type type, Lanes scalar) final;
  Lanes extract(Lanes vector, uint32_t lane);
  Lanes reduce(Op op, Lanes vector);
  Lanes resize_integers(Type type, Lanes from, bool is_signed);
  Lanes resize_floats(Type type, Lanes from);
  Lanes convert(Type type, Lanes from);
  Lanes permute(const Node& node);
  Lanes try_interleaving(const Node& node);
  Lanes byte_indices(const Node* indices, uint32_t lanes, uint32_t flipped = 0);
};

}  // namespace bromo::optimizer::machine
