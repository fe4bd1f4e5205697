// What the selection of vector instructions is on every instruction set: a node becomes a chain of
// instructions over temporary values and constants.
#pragma once

#include "optimizer/backend/selection/selector.h"

namespace bromo::optimizer::machine {

class LaneSelector : public Selector {
 protected:
  using Selector::Selector;

  // An operand: a value taken as `type`, or the memory that `access` names.
  struct Lanes {
    explicit operator bool() const { return value != lir::Value::kNone || access != nullptr; }
    Lanes as(Type other) const { return {other, value, access}; }

    Type type = Type::kVoid;
    lir::Value value = lir::Value::kNone;
    const Node* access = nullptr;
  };

  // --- The instruction set's part

  // For a node that is neither a kStoreVector nor a kFirstLanes.
  virtual Lanes compute(const Node& node) = 0;
  virtual void store(const Node& node) = 0;
  // An instruction whose result is the value.
  virtual void copy(Lanes value) = 0;
  virtual Lanes broadcast(Type type, Lanes scalar) = 0;
  virtual Lanes compare(Condition condition, Lanes left, Lanes right) = 0;

  // --- Operands

  Lanes lanes_of(const Node* node);
  Lanes constant(Type type, FunctionRef<int64_t(uint32_t lane)> bits_of);
  Lanes splat(Type type, int64_t bits);
  Lanes sign_bits(Type type);
  // A control for a shuffle of bytes, as long as `type`: where each comes from, or -1 for a zero.
  Lanes byte_pattern(Type type, FunctionRef<int64_t(uint32_t byte)> source_of);

 private:
  void select_vector() final;
  Lanes first_lanes(const Node& node);
};

constexpr uint32_t lane_bits(Type type) { return 8 * lane_bytes(type); }
constexpr Type with_kind(ValueKind lane, Type vector) {
  return vector_of(lane, lane_count(vector));
}
constexpr Type half_of(Type vector) { return vector_of(lane_kind(vector), lane_count(vector) / 2); }
// The vector of as many bytes, but at least 16, with other lanes.
constexpr Type with_lanes_of(ValueKind lane, Type vector) {
  return vector_of(lane, std::max(vector_bytes(vector), 16U) / size_in_bytes(lane));
}

}  // namespace bromo::optimizer::machine
