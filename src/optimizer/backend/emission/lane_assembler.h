// The IR's operations on all the lanes of a vector. Each instruction set implements them.
#pragma once

#include <array>
#include <memory>

#include "optimizer/ir/vector_program.h"
#include "target/masm.h"

namespace bromo::optimizer::machine {

// `bytes` is the size of a lane. A destination is none of the operands, unless a function allows
// it.
class LaneAssembler : Immovable {
 public:
  using Vector = FloatRegister;

  // Any operation but a broadcast may change these.
  static constexpr Vector kTemp{1};
  static constexpr Vector kOtherTemp{2};

  static std::unique_ptr<LaneAssembler> make(Masm& masm, const VectorProgram& program);
  virtual ~LaneAssembler() = default;

  virtual void broadcast(uint32_t bytes, Vector to, Vector from) = 0;
  virtual void broadcast(uint32_t bytes, Vector to, Register from) = 0;
  // Adds 0, 1, 2 and so on to the ints.
  virtual void add_lane_numbers(Vector to, Register temp) = 0;

  // These two return the offset of the instruction that accesses the memory.
  virtual uint32_t load(const VectorStep& step, Vector to, Memory from) = 0;
  virtual uint32_t store(const VectorStep& step, Memory to, Vector value) = 0;
  virtual void compute(const VectorStep& step, Vector to,
                       const std::array<Vector, 4>& operands) = 0;
  // `to` may be `left`.
  virtual void binary(Op op, Type type, uint32_t bytes, Vector to, Vector left, Vector right) = 0;
  // Leaves the result in the first lane.
  virtual void combine_lanes(Op op, Type type, Vector values, Vector spare) = 0;
  // Before any floating-point code that is not this class's.
  virtual void finish() = 0;
};

}  // namespace bromo::optimizer::machine
