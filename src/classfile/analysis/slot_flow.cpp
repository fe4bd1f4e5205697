// Forward data flow over the slots of a frame, to a fixed point.
#include "classfile/analysis/slot_flow.h"

#include <algorithm>

#include "classfile/analysis/stack_shuffle.h"
#include "classfile/descriptor.h"

namespace bromo::classfile {
namespace {

SlotValue value_of(ValueKind kind) {
  return kind == ValueKind::kReference ? SlotValue::kReference : SlotValue::kOther;
}

// Returns the result of an instruction that pushes one slot, and is neither a load of a local nor a
// shuffle.
SlotValue result_of(const ConstantPool& pool, Instruction instruction) {
  using enum Opcode;
  switch (instruction.opcode()) {
    case kAconstNull:
    case kAaload:
    case kNew:
    case kNewarray:
    case kAnewarray:
    case kMultianewarray:
    case kCheckcast: return SlotValue::kReference;
    case kLdc:
    case kLdcW: return value_of(constant_kind(pool, instruction.pool_index()));
    case kGetstatic:
    case kGetfield: return value_of(kind_of(pool.descriptor(instruction.pool_index())));
    case kJsr:
    case kJsrW: return SlotValue{raw(SlotValue::kFirstReturnAddress) + instruction.next_bci()};
    default:
      if (!is_invoke(instruction.opcode())) return SlotValue::kOther;
      return value_of(result_kind(pool.descriptor(instruction.pool_index())));
  }
}

bool have_same_return_addresses(std::span<const SlotValue> a, std::span<const SlotValue> b) {
  for (size_t i = 0; i < a.size(); ++i) {
    if (a[i] != b[i] && (is_return_address(a[i]) || is_return_address(b[i]))) return false;
  }
  return true;
}

}  // namespace

SlotFlow::SlotFlow(Arena& arena, const ControlFlow& flow, const Liveness& liveness)
    : arena_{arena},
      flow_{flow},
      liveness_{liveness},
      local_count_{flow.method().code.max_locals},
      contexts_{flow.make_table<Context*>(arena)},
      current_{make_context()},
      arriving_{make_context()} {
  enter_method();
  while (pending_count_ > 0) {
    for (const BlockIndex index : flow.reverse_postorder()) {
      for (Context* context = contexts_[index]; context != nullptr; context = context->next) {
        if (!std::exchange(context->is_pending, false)) continue;
        --pending_count_;
        for_each_edge(flow.blocks()[index], *context, [](const Context&, bool) {});
      }
    }
  }
}

SlotFlow::Context SlotFlow::advance(const Context& at_start, Bci bci) const {
  Context state = make_context();
  std::ranges::copy(at_start.slots, state.slots.begin());
  state.stack_depth = at_start.stack_depth;
  const BytecodeStream before{flow_.method().code.bytecode, flow_.block_at(bci).start, bci};
  for (const Instruction instruction : before) execute(instruction, state);
  return state;
}

SlotFlow::Context SlotFlow::make_context() const {
  // Trusted code may declare no room for the exception that an unused handler would get.
  return {arena_.make_array<SlotValue>(local_count_ + flow_.method().code.max_stack + 1)};
}

void SlotFlow::enter_method() {
  uint32_t local = 0;
  if (!flow_.method().is_static) current_.slots[local++] = SlotValue::kReference;
  for (const std::string_view type : Parameters{flow_.method().descriptor}) {
    current_.slots[local] = value_of(kind_of(type));
    local += slot_count(kind_of(type));
  }
  flow_to(kEntryBlock, current_, {});
}

// Until the fixed point, this also changes the contexts that it visits.
void SlotFlow::for_each_edge(const BasicBlock& block, const Context& at_start, EdgeVisitor visit) {
  static constexpr SlotValue kException[] = {SlotValue::kReference};
  std::ranges::copy(at_start.slots, current_.slots.begin());
  current_.stack_depth = at_start.stack_depth;
  bool has_new_locals = true;
  for (const Instruction instruction : flow_.instructions(block)) {
    if (has_new_locals) {
      for (const BlockIndex handler : block.handlers)
        visit(flow_to(handler, current_, kException), true);
    }
    execute(instruction, current_);
    has_new_locals = is_local_store(instruction.opcode());
  }

  const auto stack = current_.slots.subspan(local_count_, current_.stack_depth);
  const Instruction last{flow_.method().code.bytecode, block.last};
  if (last.opcode() == Opcode::kRet) {
    const Bci target = return_bci(current_.slots[last.local_index()]);
    visit(flow_to(flow_.index_at(target), current_, stack), false);
  } else {
    for (const BlockIndex next : block.successors) visit(flow_to(next, current_, stack), false);
  }
}

void SlotFlow::execute(Instruction instruction, Context& state) const {
  const Opcode opcode = instruction.opcode();
  const auto [pops, pushes] = stack_effect(flow_.method().pool, instruction);
  SlotValue* top = state.slots.data() + local_count_ + state.stack_depth;
  SlotValue* operands = top - pops;
  state.stack_depth = state.stack_depth - pops + pushes;
  if (is_local_load(opcode)) {
    std::copy_n(&state.slots[instruction.local_index()], pushes, top);
  } else if (is_local_store(opcode)) {
    std::copy_n(operands, pops, &state.slots[instruction.local_index()]);
  } else if (is_stack_shuffle(opcode)) {
    shuffle_stack(opcode, top);
  } else if (pushes == 1) {
    *operands = result_of(flow_.method().pool, instruction);
  } else {
    std::fill_n(operands, pushes, SlotValue::kOther);
  }
}

const SlotFlow::Context& SlotFlow::flow_to(BlockIndex block, const Context& state,
                                           std::span<const SlotValue> stack) {
  const std::span<SlotValue> slots = arriving_.slots.first(local_count_ + stack.size());
  const SlotSet& live = liveness_.live_in(block);
  for (uint32_t i = 0; i < local_count_; ++i) {
    slots[i] = without_dead_address(state.slots[i], live.contains(i));
  }
  std::ranges::copy(stack, slots.begin() + local_count_);

  Context* context = contexts_[block];
  while (context != nullptr && flow_.has_subroutines() &&
         !have_same_return_addresses(slots, context->slots)) {
    context = context->next;
  }
  bool changed = context == nullptr;
  if (context == nullptr) {
    context = arena_.make<Context>(arena_.make_array<SlotValue>(slots.size()),
                                   static_cast<uint32_t>(stack.size()), false, contexts_[block],
                                   context_count_++);
    std::ranges::copy(slots, context->slots.begin());
    contexts_[block] = context;
  }
  for (size_t i = 0; i < slots.size(); ++i) {
    if (context->slots[i] == slots[i] || context->slots[i] == SlotValue::kOther) continue;
    context->slots[i] = SlotValue::kOther;
    changed = true;
  }
  if (changed && !std::exchange(context->is_pending, true)) ++pending_count_;
  return *context;
}

}  // namespace bromo::classfile
