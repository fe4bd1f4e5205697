// Orders moves that must seem to happen all at once.
#pragma once

#include <vector>

#include "base/function_ref.h"
#include "optimizer/backend/lir.h"

namespace bromo::optimizer::lir {

// A register, a stack slot, or the place of a constant.
class Place {
 public:
  static constexpr Place of_register(Register reg) { return Place{reg}; }
  static constexpr Place of_slot(uint32_t slot) { return Place{kRegisterCount + slot}; }
  static Place of(const ValueInfo& value, Register location) {
    if (location != kHome) return of_register(location);
    return value.is_constant() ? Place{kConstant} : of_slot(value.slot);
  }

  constexpr bool is_register() const { return number_ < kRegisterCount; }
  constexpr bool is_general() const { return number_ < kFirstFloatRegister; }
  constexpr bool is_constant() const { return number_ == kConstant; }
  constexpr Register reg() const { return static_cast<Register>(number_); }
  constexpr uint32_t slot() const { return number_ - kRegisterCount; }
  constexpr uint32_t number() const { return number_; }
  bool operator==(const Place&) const = default;

 private:
  static constexpr uint32_t kConstant = ~uint32_t{0};

  constexpr explicit Place(uint32_t number) : number_{number} {}

  uint32_t number_;
};

struct Transfer {
  Value value;
  Place from;
  Place to;
};

class ParallelMove {
 public:
  ParallelMove(uint32_t slot_count, Register spare)
      : spare_{Place::of_register(spare)}, places_(kRegisterCount + slot_count + 1) {}

  // No two have the same destination.
  void add(const Transfer& transfer);
  // Emits and forgets them. A cycle goes through the spare register, which `emit` may use itself
  // only for a constant.
  void resolve(FunctionRef<void(const Transfer&)> emit);

 private:
  static constexpr uint32_t kNone = ~uint32_t{0};

  struct PlaceState {
    uint32_t readers = 0;
    uint32_t writer = kNone;  // The pending transfer into it.
  };

  void emit_chain(Place place, Place saved, FunctionRef<void(const Transfer&)> emit);

  Place spare_;
  std::vector<PlaceState> places_;
  std::vector<Transfer> transfers_;
  std::vector<Transfer> constants_;
};

}  // namespace bromo::optimizer::lir
