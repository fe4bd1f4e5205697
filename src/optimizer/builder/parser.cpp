// Entering an activation, and the way from each instruction to the code that parses it.
#include "optimizer/builder/parser.h"

#include "classfile/analysis/stack_shuffle.h"

namespace bromo::optimizer {

Parser::Parser(Compilation& compilation, MethodAnalysis& analysis, Parser* caller)
    : compilation{compilation},
      graph_{compilation.graph},
      ir_{compilation.ir},
      analysis_{analysis},
      method_{analysis.method},
      caller_{caller},
      caller_origin_{caller == nullptr
                         ? nullptr
                         : graph_.arena.make<NodeOrigin>(&caller->method_, caller->bci(),
                                                         caller->caller_origin_)},
      activation_{analysis, caller == nullptr ? nullptr : &caller->activation_},
      profile_{compilation, analysis, caller == nullptr ? nullptr : &caller->profile_,
               caller == nullptr ? Bci{0} : caller->bci()},
      frame_{graph_.arena, method_, caller == nullptr ? nullptr : caller->state_in_call()},
      blocks_{compilation, analysis, profile_, frame_},
      returns_{graph_.arena} {}

void Parser::parse_call(Arguments arguments) {
  frame_.take_arguments(arguments);
  if (method_.is_constructor()) constructed_ = arguments[0];
  if (method_.is_synchronized()) {
    enter_monitor(
        method_.is_static() ? compilation.constants.mirror_of(*method_.holder) : arguments[0],
        Bci{0});
  }
  if (caller_ == nullptr)
    profile_.count_event([&] { return frame_.new_state(Bci{0}, 0, Resume::kReexecute); });
  parse_from(classfile::kEntryBlock);
}

void Parser::parse_from_loop(Bci header, std::span<const Use> slots, uint32_t lock_count) {
  frame_.adopt(slots, lock_count);
  parse_from(analysis_.flow.index_at(header));
}

void Parser::parse_from(BlockIndex start) {
  blocks_.run(start, [&](BlockIndex index) { parse_block(index); });
}

void Parser::parse_block(BlockIndex index) {
  compilation.thread.poll();
  activation_.block = index;
  block_ = &analysis_.flow.blocks()[index];
  is_last_use_ = analysis_.last_uses(index);
  const auto* origin = graph_.arena.make<NodeOrigin>(&method_, block_->start, caller_origin_);
  for (const Instruction instruction : analysis_.flow.instructions(*block_)) {
    graph_.origin = origin;  // A callee may have changed it.
    parse_instruction(instruction);
    if (!ir_.is_live()) return;
    // The graph will be dropped. Control must not go on to the block's end, as no block follows the
    // method's last.
    if (compilation.is_over_budget()) return static_cast<void>(ir_.leave());
  }
  blocks_.go_to(block_->end);
}

void Parser::parse_instruction(Instruction instruction) {
  using enum Opcode;
  activation_.bci = instruction.bci();
  stack_depth_before_ = frame_.stack_depth();
  state_before_ = state_in_call_ = nullptr;

  const Opcode opcode = instruction.opcode();
  if (is_local_load(opcode)) {
    frame_.push(frame_.local(instruction.local_index()));
    return clear_if_dead(instruction.local_index());
  }
  if (is_local_store(opcode)) {
    frame_.set_local(instruction.local_index(), frame_.pop());
    return clear_if_dead(instruction.local_index());
  }
  if (is_invoke(opcode)) return parse_invoke(instruction);
  if (is_field_access(opcode)) return parse_field_access(instruction);
  if (is_return(opcode)) return parse_return();
  if (is_constant_load(opcode)) return parse_constant(instruction);
  if (is_array_load(opcode)) return parse_array_load(instruction.value_kind());
  if (is_array_store(opcode)) return parse_array_store(instruction.value_kind());
  if (is_stack_shuffle(opcode)) return frame_.shuffle(opcode);
  if (is_branch(opcode) && falls_through(opcode)) return parse_conditional_branch(instruction);

  switch (opcode) {
    case kNop: return;
    case kIinc: {
      const uint32_t local = instruction.local_index();
      frame_.set_local(local,
                       ir_.binary_constant(Op::kAdd, frame_.local(local), instruction.increment()));
      return clear_if_dead(local);
    }
    case kGoto:
    case kGotoW: return jump_or_return(instruction.branch_target());
    case kJsr:
    case kJsrW:
      frame_.push(graph_.int_constant(instruction.next_bci()));
      return blocks_.go_to(instruction.branch_target());
    case kRet: return blocks_.go_to(analysis_.flow.blocks()[block_->successors.front()].start);
    case kTableswitch:
    case kLookupswitch: return parse_switch(instruction);
    case kCheckcast:
    case kInstanceof: return parse_type_test(instruction);
    case kNew:
    case kNewarray:
    case kAnewarray:
    case kMultianewarray: return parse_allocation(instruction);
    case kArraylength: return frame_.push(ir_.length_of(pop_not_null()));
    case kAthrow: return parse_throw();
    case kMonitorenter: return enter_monitor(pop_not_null(), instruction.next_bci());
    case kMonitorexit:
      ir_.emit(graph_.new_node(Op::kMonitorExit, Type::kVoid, {frame_.pop()}));
      return frame_.locks.pop_back();
    default: return frame_.push(parse_arithmetic(opcode));
  }
}

void Parser::clear_if_dead(uint32_t local) {
  if (is_last_use_[bci()]) frame_.clear_local(local);
}

FrameState* Parser::state_before() {
  if (state_before_ == nullptr)
    state_before_ = frame_.new_state(bci(), stack_depth_before_, Resume::kReexecute);
  return state_before_;
}

void Parser::guard(Test test, DeoptReason reason) {
  ir_.guard(test, reason, [&] { return state_before(); });
}

Node* Parser::call_leaf(const Function& function, Type type,
                        std::initializer_list<Node*> arguments) {
  Node* call = graph_.new_node(Op::kCallLeaf, type, arguments);
  call->function = &function;
  return ir_.emit(call);
}

}  // namespace bromo::optimizer
