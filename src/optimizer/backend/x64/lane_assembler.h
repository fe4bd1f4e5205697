// Java's operations on all the lanes of a vector, with SSE4.2, AVX2 or AVX-512 as its width
// requires.
#pragma once

#include "optimizer/ir/vector_program.h"
#include "target/x64/assembler.h"

namespace bromo::optimizer::machine {

// A destination is none of the operands, unless a function allows it.
class LaneAssembler {
 public:
  using Vector = x64::XmmRegister;

  // Any operation but a broadcast may change these.
  static constexpr Vector kTemp = x64::xmm1;
  static constexpr Vector kOtherTemp = x64::xmm2;

  LaneAssembler(x64::Assembler& masm, const VectorProgram& program)
      : masm_{masm}, widest_lane_{program.lane_bytes}, vector_bytes_{program.vector_bytes} {}

  uint32_t lanes() const { return vector_bytes_ / widest_lane_; }

  void broadcast(uint32_t bytes, Vector to, Vector from);
  void broadcast(uint32_t bytes, Vector to, Register from);
  // Adds 0, 1, 2 and so on to the ints. It changes rax.
  void add_lane_numbers(Vector to);

  void load(const VectorStep& step, Vector to, Memory from);
  void store(const VectorStep& step, Memory to, Vector value);
  void compute(const VectorStep& step, Vector to, const std::array<Vector, 4>& operands);
  // `to` may be `left`.
  void binary(Op op, Type type, uint32_t bytes, Vector to, Vector left, Vector right);
  // Leaves the result in the first lane.
  void combine_lanes(Op op, Type type, Vector values, Vector spare);
  // Before any code that is not this class's.
  void finish();

 private:
  // One instruction, in either encoding. `to` is not `right`, unless it is `left` too.
  void copy(Vector to, Vector from);
  void apply(x64::VectorOp op, Vector reg, AnyOperand other);
  void apply(x64::VectorOp op, Vector to, Vector left, Vector right, uint8_t immediate = 0);
  void apply(x64::VectorShift op, Vector to, Vector from, int64_t count);
  // On the low 16 bytes.
  void apply_short(x64::VectorOp op, Vector reg, AnyOperand other);
  // Sets all the bits of the lanes that a comparison finds true.
  void apply_test(x64::VectorOp op, uint32_t bytes, Vector to, Vector left, Vector right,
                  uint8_t predicate = 0);

  void shift(Op op, uint32_t bytes, Vector to, Vector from, int64_t count);
  void narrow(uint32_t bytes, Vector to, Vector value, uint32_t kept_bytes, bool is_signed);
  void negate(const VectorStep& step, Vector to, Vector value);
  void multiply_longs(Vector to, Vector left, Vector right);
  void float_extremum(Op op, Type type, Vector to, Vector left, Vector right);
  // Sets all the bits of kTemp in the lanes where the condition holds.
  void compare(Condition condition, Type type, Vector left, Vector right);
  // By kTemp. `to` may be `if_clear`.
  void blend(Vector to, Vector if_set, Vector if_clear);
  void convert(const VectorStep& step, Vector to, Vector value);
  void float_to_int(Vector to, Vector value);

  x64::Assembler& masm_;
  const uint32_t widest_lane_;
  const uint32_t vector_bytes_;
  const bool is_wide_ = vector_bytes_ >= 32;
  const bool has_masks_ = vector_bytes_ == 64;
  const x64::VectorLength length_ = static_cast<x64::VectorLength>(vector_bytes_ / 32);
};

}  // namespace bromo::optimizer::machine
