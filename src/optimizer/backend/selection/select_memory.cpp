// Selects addressing modes, loads, stores, atomics and fences.
#include "optimizer/backend/selection/selector.h"
#include "optimizer/backend/selection/shared_addresses.h"

namespace bromo::optimizer::machine {
namespace {

// Whether a part of the address has to be computed first, because one Memory cannot hold it all.
bool needs_temp(const AddressMode& address) {
  if (address.adds_window_register && address.has_base() && address.has_index()) return true;
  if (references_are_addresses()) return false;
  return address.base_is_reference && (address.has_scaled_index() || codegen::needs_prescaling());
}

}  // namespace

// Returns what is left of the index, or null.
const Node* Selector::fold_index(const Node* index, int64_t& displacement, uint32_t& scale) const {
  const auto [variable, constant] = split_index(index);
  if (variable == nullptr || lowering_.is_only_an_index(index)) {
    displacement += constant * (int64_t{1} << scale);
    index = variable;
  }
  if (index == nullptr || index->type != Type::kLong) return index;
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
  } else if (is_immediate(base) && fits_int32(displacement + immediate_of(base).value)) {
    displacement += immediate_of(base).value;
    address.relocation = immediate_of(base).relocation;
  } else {
    address.base = use(base, Policy::kRegister, when).operand;
    address.base_is_reference = base->type == Type::kRef;
  }
  if (index != nullptr) {
    address.index = use(index, Policy::kRegister, when).operand;
    address.scale = static_cast<Scale>(scale);
  }
  address.displacement = static_cast<int32_t>(displacement);
}

void Selector::select_load() {
  if (node_->is(Op::kLoadClass)) {
    begin(Opcode::kLoadClass).inputs[0] = use(node_->input(0));
  } else {
    const Access& access = node_->access;
    const bool has_barrier = access.barrier != Barrier::kNone && access.barrier != Barrier::kPeek;
    const Opcode opcode = node_->is(Op::kAddress) ? Opcode::kAddress
                          : has_barrier           ? Opcode::kLoadReference
                                                  : Opcode::kLoad;
    Instruction& instruction = begin(opcode, size_of(node_->type));
    instruction.loaded_kind = access.kind;
    if (access.ordering != Ordering::kPlain) instruction.order = MemoryOrder::kAcquire;
    set_address(*node_);
  }
  attach_null_check(node_);
  finish_with_result();
}

void Selector::select_store() {
  if (try_store_as_update()) return;
  const Access& access = node_->access;
  const Size size = size_of(access.kind);
  const Node* value = node_->input(2);
  if (can_cover(value, Op::kNarrow) && size_of(value->narrow_kind) >= size) {
    value = value->input(0);
  }
  if (can_cover(value, Op::kConvert) && value->type == Type::kInt &&
      value->input(0)->type == Type::kLong) {
    value = value->input(0);
  }
  Instruction& instruction =
      begin(access.barrier != Barrier::kNone ? Opcode::kStoreReference : Opcode::kStore, size);
  if (access.ordering != Ordering::kPlain) instruction.order = MemoryOrder::kRelease;
  const bool may_be_immediate = target_.has_complex_addresses || value->is_constant(0);
  instruction.inputs[0] = may_be_immediate ? use_register_or_immediate(value) : use(value);
  set_address(*node_);
  attach_null_check(node_);
  finish();
  // The store of a floating value is a plain one behind a fence.
  const bool is_ordered = target_.orders_release_before_acquire && !is_floating(value->type);
  if (access.ordering == Ordering::kVolatile && !is_ordered) add_fence(Fence::kFull);
}

// Looks for a store of `load op other` to where `load` has read.
bool Selector::try_store_as_update() {
  const Node* value = node_->input(2);
  if (!is_integral(value->type) || !value->has(kPure) || value->inputs.size() != 2 ||
      !lowering_.can_cover(*node_, value) || lowering_.null_check_of(node_) != nullptr) {
    return false;
  }
  const auto is_old_value = [&](const Node* load) {
    return lowering_.can_fold_load(*node_, load) && load->access == node_->access &&
           load->input(0) == node_->input(0) && load->input(1) == node_->input(1) &&
           (lowering_.null_check_of(load) == nullptr ||
            (load->next == value && value->next == node_));
  };
  const Node* load = value->input(0);
  const Node* other = value->input(1);
  if (value->has(kCommutative) && !is_old_value(load)) std::swap(load, other);
  return is_old_value(load) && try_update(value->op, load, other);
}

void Selector::select_atomic() {
  Instruction& instruction = begin(Opcode::kAtomic, size_of(node_->access.kind));
  instruction.order = MemoryOrder::kSequential;
  if (node_->is(Op::kCompareAndSet) || node_->is(Op::kCompareAndExchange)) {
    instruction.inputs[0] = use_in(kExpectedRegister, node_->input(2));
    instruction.inputs[1] = use(node_->input(3), Policy::kRegister, When::kLate);
    instruction.fixed_result = lir::register_of(kExpectedRegister);
  } else {
    instruction.inputs[0] = use(node_->input(2), Policy::kAnywhere);
    instruction.reusable_operands = 1;
  }
  set_address(*node_, When::kLate);
  instruction.general_temps = needs_temp(instruction.address) ? 1 : 0;
  attach_null_check(node_);
  instruction.state_is_early = false;  // The result's register is written before the access.
  finish_with_result();
}

void Selector::select_fence() {
  switch (node_->ordering) {
    case Ordering::kPlain: return add_fence(Fence::kStoreStore);
    case Ordering::kAcquireRelease: add_fence(Fence::kAcquire); return add_fence(Fence::kRelease);
    case Ordering::kVolatile: return add_fence(Fence::kFull);
  }
}

// An instruction without code would still keep its block from being left out.
void Selector::add_fence(Fence fence) {
  if (fence != Fence::kFull && target_.has_total_store_order) return;
  begin(Opcode::kFence).fence = fence;
  finish();
}

}  // namespace bromo::optimizer::machine
