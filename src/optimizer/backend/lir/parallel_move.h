// Orders moves that must seem to happen all at once.
#pragma once

#include <vector>

#include "base/function_ref.h"
#include "optimizer/backend/lir/lir.h"

namespace bromo::optimizer::lir {

// Where a move reads or writes: a register, a stack slot, or a constant, which is only read.
class Storage {
 public:
  static constexpr Storage of_register(Register reg) { return Storage{raw(reg)}; }
  static constexpr Storage of_register(bromo::Register reg) {
    return of_register(register_of(reg));
  }
  static constexpr Storage of_slot(uint32_t slot) { return Storage{kRegisterCount + slot}; }
  static Storage of(const ValueInfo& value, Register location) {
    if (location != kHome) return of_register(location);
    return value.is_constant() ? Storage{kConstant} : of_slot(value.slot);
  }

  constexpr bool is_register() const { return number_ < kRegisterCount; }
  constexpr bool is_general() const { return number_ < kRegistersPerBank; }
  constexpr bool is_constant() const { return number_ == kConstant; }
  constexpr Register reg() const { return static_cast<Register>(number_); }
  constexpr bromo::Register general() const { return as_general(reg()); }
  constexpr FloatRegister floating() const { return as_floating(reg()); }
  constexpr uint32_t slot() const { return number_ - kRegisterCount; }
  constexpr uint32_t number() const { return number_; }
  bool operator==(const Storage&) const = default;

 private:
  static constexpr uint32_t kConstant = ~uint32_t{0};

  constexpr explicit Storage(uint32_t number) : number_{number} {}

  uint32_t number_;
};

struct Transfer {
  Value value;
  Storage from;
  Storage to;
};

class ParallelMove {
 public:
  ParallelMove(uint32_t slot_count, Register spare)
      : spare_{Storage::of_register(spare)}, places_(kRegisterCount + slot_count + 1) {}

  // No two transfers have the same destination.
  void add(const Transfer& transfer);
  // Emits and forgets the transfers. A cycle goes through the spare register, which `emit` may use
  // itself only for a constant.
  void resolve(FunctionRef<void(const Transfer&)> emit);

 private:
  static constexpr uint32_t kNone = ~uint32_t{0};

  struct PlaceState {
    uint32_t readers = 0;
    uint32_t writer = kNone;  // The index of the pending transfer into the place.
  };

  void emit_chain(Storage place, Storage saved, FunctionRef<void(const Transfer&)> emit);

  Storage spare_;
  std::vector<PlaceState> places_;
  std::vector<Transfer> transfers_;
  std::vector<Transfer> constants_;
};

}  // namespace bromo::optimizer::lir
