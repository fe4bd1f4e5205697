// Selects addressing modes, loads, stores and atomics.
#include <optional>

#include "optimizer/backend/x64/selector.h"

namespace bromo::optimizer::machine {
namespace {

// Small enough that no sum of them overflows a displacement.
bool is_small_constant(const Node* node) {
  constexpr int64_t kLimit = int64_t{1} << 24;
  return node->is_constant() && node->bits > -kLimit && node->bits < kLimit;
}

std::optional<AluOp> alu_op_of(const Node& node) {
  if (!is_integral(node.type)) return std::nullopt;
  switch (node.op) {
    case Op::kAdd: return AluOp::kAdd;
    case Op::kSub: return AluOp::kSub;
    case Op::kAnd: return AluOp::kAnd;
    case Op::kOr: return AluOp::kOr;
    case Op::kXor: return AluOp::kXor;
    default: return std::nullopt;
  }
}

}  // namespace

// Returns what is left of the index, or null.
const Node* Selector::fold_index(const Node* index, int64_t& displacement, uint32_t& scale) const {
  if (is_small_constant(index)) {
    displacement += index->bits * (int64_t{1} << scale);
    return nullptr;
  }
  if (index->is(Op::kAdd) && is_small_constant(index->input(1)) &&
      lowering_.is_only_an_index(index)) {
    // A 32-bit sum is not negative, but what it adds to may be, and is not sign-extended.
    const int64_t addend = index->input(1)->bits;
    if (index->type == Type::kLong || addend < 0 || index->input(0)->facts.min >= 0) {
      displacement += addend * (int64_t{1} << scale);
      index = index->input(0);
    }
  }
  if (index->type != Type::kLong) return index;
  if (index->is(Op::kShl) && index->input(1)->is_constant() &&
      static_cast<uint64_t>(index->input(1)->bits) <= raw(Scale::k8) - scale) {
    scale += static_cast<uint32_t>(index->input(1)->bits);
    index = index->input(0);
  }
  const bool extends_natural = index->is(Op::kConvert) && index->input(0)->type == Type::kInt &&
                               index->input(0)->facts.min >= 0;
  return index->is(Op::kZeroExtend) || extends_natural ? index->input(0) : index;
}

void Selector::set_address(const Node& access, When when) {
  AddressMode& address = current_->address;
  const auto operand = [&](const Node* node) {
    return static_cast<int8_t>(use(node, Policy::kRegister, when).number);
  };
  int64_t displacement = access.access.offset;
  uint32_t scale = access.access.scale;
  const Node* base = access.input(0);
  const Node* index = fold_index(access.input(1), displacement, scale);
  if (base->is_null() && scale == 0 && index != nullptr && index->type == Type::kLong &&
      index->is(Op::kAdd) && lowering_.is_only_an_index(index)) {
    const bool is_swapped = index->input(0)->is(Op::kShl);
    base = index->input(is_swapped ? 1 : 0);
    index = fold_index(index->input(is_swapped ? 0 : 1), displacement, scale);
  }
  if (!fits_int32(displacement)) {
    base = access.input(0);
    displacement = access.access.offset;
    scale = access.access.scale;
    index = access.input(1);
  }

  address.adds_window_register = has_window_register() && access.input(0)->type != Type::kLong &&
                                 access.access.location != Location::kOffHeap;
  if (base->is(Op::kThread)) {
    address.fixed_base = kThreadRegister;
  } else if (is_immediate(base) && fits_int32(displacement + immediate_of(base).number)) {
    displacement += immediate_of(base).number;
    address.relocation = immediate_of(base).relocation;
  } else {
    address.base = operand(base);
    address.base_is_reference = base->type == Type::kRef;
  }
  if (index != nullptr) {
    address.index = operand(index);
    address.scale = static_cast<Scale>(scale);
  }
  address.displacement = static_cast<int32_t>(displacement);
}

void Selector::select_load() {
  if (node_->is(Op::kLoadClass)) {
    begin(Opcode::kLoadClass).inputs[0] = use(node_->input(0));
  } else {
    const Access& access = node_->access;
    const Opcode opcode = node_->is(Op::kAddress) ? Opcode::kLea
                          : access.barrier != Barrier::kNone && access.barrier != Barrier::kPeek
                              ? Opcode::kLoadReference
                              : Opcode::kLoad;
    begin(opcode, size_of(node_->type), raw(access.kind));
    set_address(*node_);
  }
  attach_null_check(node_);
  finish_with_result();
}

void Selector::select_store() {
  if (try_update()) return;
  const Access& access = node_->access;
  const Size size = codegen::size_of(access.kind);
  const Node* value = node_->input(2);
  if (value->is(Op::kNarrow) && codegen::size_of(static_cast<ValueKind>(value->number)) >= size &&
      lowering_.can_cover(*node_, value)) {
    value = value->input(0);
  }
  if (value->is(Op::kConvert) && value->type == Type::kInt &&
      value->input(0)->type == Type::kLong && lowering_.can_cover(*node_, value)) {
    value = value->input(0);
  }
  const Opcode opcode = access.barrier != Barrier::kNone                   ? Opcode::kStoreReference
                        : is_floating(value->type) && !is_immediate(value) ? Opcode::kStoreFloat
                                                                           : Opcode::kStore;
  Instruction& instruction = begin(opcode, size);
  instruction.inputs[0] = use_register_or_immediate(value);
  set_address(*node_);
  attach_null_check(node_);
  finish();
  if (access.ordering == Ordering::kVolatile) {
    begin(Opcode::kFence);
    finish();
  }
}

// A store of `load op x` to where it was loaded from.
bool Selector::try_update() {
  const Access& access = node_->access;
  const Node* value = node_->input(2);
  const std::optional<AluOp> op = alu_op_of(*value);
  if (!op || !lowering_.can_cover(*node_, value) || lowering_.null_check_of(node_) != nullptr) {
    return false;
  }
  const auto is_old_value = [&](const Node* load) {
    return lowering_.can_fold_load(*node_, load) && load->access == access &&
           load->input(0) == node_->input(0) && load->input(1) == node_->input(1) &&
           (lowering_.null_check_of(load) == nullptr ||
            (load->next == value && value->next == node_));
  };
  const Node* load = value->input(0);
  const Node* other = value->input(1);
  if (value->has(kCommutative) && !is_old_value(load)) std::swap(load, other);
  if (!is_old_value(load)) return false;

  begin(Opcode::kUpdate, codegen::size_of(access.kind), raw(*op)).inputs[0] =
      use_register_or_immediate(other);
  fold(load);
  finish();
  return true;
}

void Selector::select_atomic() {
  const bool compares = node_->is(Op::kCompareAndSet) || node_->is(Op::kCompareAndExchange);
  Instruction& instruction = begin(compares ? Opcode::kCompareAndExchange : Opcode::kExchange,
                                   codegen::size_of(node_->access.kind));
  if (compares) {
    instruction.inputs[0] =
        use(node_->input(2), Policy::kAnywhere, When::kEarly, number_of(x64::rax));
    instruction.inputs[1] = use(node_->input(3), Policy::kRegister, When::kLate);
    instruction.fixed_result = number_of(x64::rax);
  } else {
    instruction.inputs[0] = use(node_->input(2), Policy::kAnywhere);
    instruction.reusable_operands = 1;
  }
  set_address(*node_, When::kLate);
  instruction.general_temps = instruction.address.needs_temp() ? 1 : 0;
  attach_null_check(node_);
  instruction.state_is_early = false;  // The result's register is written before the access.
  finish_with_result();
}

}  // namespace bromo::optimizer::machine
