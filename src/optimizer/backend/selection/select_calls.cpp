// Selects parameters, calls, and the sequences that may call the runtime.
#include "optimizer/backend/lir/frame_layout.h"
#include "optimizer/backend/selection/selector.h"

namespace bromo::optimizer::machine {
namespace {

constexpr ValueKind kind_in_slot(Type type) {
  switch (type) {
    case Type::kLong: return ValueKind::kLong;
    case Type::kFloat: return ValueKind::kFloat;
    case Type::kDouble: return ValueKind::kDouble;
    default: return ValueKind::kInt;
  }
}

// Whether a fence, or the next allocation with its own, follows before another thread can get the
// new object. A frame that deoptimizes meanwhile has a fence too.
bool is_fenced_later(const Node& allocation) {
  for (const Node* node = allocation.next;; node = node->next) {
    if (node->is(Op::kFence) || node->is_allocation()) return true;
    if (node->is(Op::kStore)) {
      const Node* object = node->input(0);
      while (object->is(Op::kAddress)) object = object->input(0);
      if (node->input(2)->type == Type::kRef && object != &allocation) return false;
    } else if (!node->has(kPure | kRepeatable) && !node->is(Op::kLoad) && !node->is(Op::kAddress) &&
               !node->is(Op::kGuard)) {
      return false;
    }
  }
}

template <typename Registers>
constexpr lir::RegisterMask mask_of_all(const Registers& registers) {
  lir::RegisterMask mask = 0;
  for (const auto reg : registers) mask |= lir::set_of(reg);
  return mask;
}

}  // namespace

void Selector::select_parameter() {
  const Graph& graph = lowering_.graph();
  const uint32_t slot = node_->slot;
  const Size size = size_of(node_->type);
  const bool is_osr = graph.osr_bci != kNotOsr;
  if (is_osr || slot >= kArgumentRegisterCount) {
    Instruction& load = begin(Opcode::kLoad, size);
    load.loaded_kind = kind_in_slot(node_->type);
    load.address.fixed_base = kFramePointer;
    load.address.displacement =
        is_osr ? TemplateFrame::slot_offset(slot)
               : FrameLayout::offset_of_parameter(slot, graph.method->argument_slots);
    return finish_with_result();
  }
  auto* arrival = graph.arena.make<Instruction>();
  arrival->opcode = Opcode::kParameter;
  arrival->size = size;
  arrival->fixed_result = lir::register_of(kArgumentRegisters[slot]);
  arrival->result = is_floating(node_->type) ? lowering_.temporary(lir::Type::kInt64) : result();
  lowering_.define_on_entry(*arrival);
  if (is_floating(node_->type)) {
    begin(Opcode::kBitCast, size).inputs[0] = use(arrival->result);
    finish_with_result();
  }
}

void Selector::select_allocation() {
  if (node_->is(Op::kNew)) {
    begin(Opcode::kNew);
  } else if (!node_->input(0)->is(Op::kClass)) {
    Instruction& instruction = begin(Opcode::kNewArray);
    instruction.inputs[0] = use(node_->input(1), Policy::kRegister, When::kLate);
    instruction.inputs[1] = use(node_->input(0), Policy::kRegister, When::kLate);
  } else {
    begin(Opcode::kNewArray).inputs[0] = use_register_or_immediate(node_->input(1), When::kLate);
  }
  current_->shares_later_fence = !target_.has_total_store_order && is_fenced_later(*node_);
  attach_state(true);
  finish_with_result();
}

void Selector::select_monitor() {
  const bool enters = node_->is(Op::kMonitorEnter);
  Instruction& instruction = begin(enters ? Opcode::kMonitorEnter : Opcode::kMonitorExit);
  instruction.inputs[0] = use(node_->input(0), Policy::kRegister, When::kLate);
  instruction.clobbers = lir::set_of(kExpectedRegister);
  if (enters) attach_state(true);
  finish();
}

void Selector::select_poll() {
  begin(Opcode::kPoll);
  for (const Node* input : node_->inputs) use(input, Policy::kAnywhere, When::kLate);
  attach_state(true);
  finish();
}

void Selector::select_call() {
  begin(Opcode::kCall, size_of(node_->type)).clobbers = lir::kAllRegisters;
  uint32_t slot = 0;
  for (const Node* argument : node_->inputs) {
    use_in(slot < kArgumentRegisterCount ? kArgumentRegisters[slot] : kNoRegister, argument);
    slot += is_wide(argument->type) ? 2 : 1;
  }
  attach_state(true);
  attach_landing_pad();
  // The bits of a floating result have to be moved, and every register is free for them.
  finish_call(kResultRegister, FloatRegister{0});
}

void Selector::select_runtime_call() {
  begin(Opcode::kCallRuntime, size_of(node_->type));
  for (const Node* argument : node_->inputs) use(argument, Policy::kAnywhere);
  attach_state(true);
  attach_landing_pad();
  node_->type == Type::kVoid ? finish() : finish_with_result();
}

void Selector::select_leaf_call() {
  begin(Opcode::kCallLeaf, size_of(node_->type)).clobbers =
      ~(mask_of_all(kCalleeSavedRegisters) | mask_of_all(kCalleeSavedFloatRegisters));
  uint8_t generals = 0;
  uint8_t floats = 0;
  for (const Node* argument : node_->inputs) {
    const bool floating = lir::is_floating(lowered(argument->type));
    BROMO_CHECK(floating ? floats < kCFloatArgumentCount : generals < kCArgumentRegisters.size());
    // The emitter puts each argument where its hint says.
    use(argument, Policy::kAnywhere, When::kEarly,
        floating ? lir::register_of(FloatRegister{floats++})
                 : lir::register_of(kCArgumentRegisters[generals++]));
  }
  finish_call(kCResultRegister, kCFloatResultRegister);
}

void Selector::attach_landing_pad() {
  if (node_->next->is(Op::kTry)) {
    current_->landing_pad = lowering_.block_of(node_->block->successors[1]);
  }
}

void Selector::finish_call(Register general, FloatRegister floating) {
  if (node_->type == Type::kVoid) return finish();
  current_->fixed_result = lir::is_floating(lowered(node_->type)) ? lir::register_of(floating)
                                                                  : lir::register_of(general);
  finish_with_result();
}

}  // namespace bromo::optimizer::machine
