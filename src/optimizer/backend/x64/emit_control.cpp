// Emits tests, branches, guards and returns.
#include "optimizer/backend/x64/emitter.h"
#include "threads/stubs.h"

namespace bromo::optimizer::machine {

void Emitter::emit_control(const Instruction& instruction) {
  switch (instruction.opcode) {
    case Opcode::kParameter:
      if (instruction.size == Size::k32) {
        assembler_.mov(Size::k32, result(instruction), result(instruction));
      }
      return;
    case Opcode::kNothing: return;
    case Opcode::kCall: return emit_call(instruction);
    case Opcode::kCallRuntime: return emit_runtime_call(instruction);
    case Opcode::kCallLeaf: return emit_leaf_call(instruction);
    case Opcode::kGuard: {
      const uint32_t exit = exit_for(instruction, instruction.node->deopt_reason);
      return jump_if(instruction, negate(instruction.flags), exits_[exit]->entry);
    }
    case Opcode::kJump:
      for (const lir::Move& move : block_->exit_moves) moves_.add(transfer_for(move));
      resolve_moves();
      return jump_to(*block_->successors.front());
    case Opcode::kBranch: return emit_branch(instruction);
    case Opcode::kSwitch: return emit_switch(instruction);
    case Opcode::kReturn: return emit_return(instruction);
    case Opcode::kThrow:
      move_input(kResultRegister, instruction, 0);
      masm_.call(stubs.throw_exception);
      return add_site(instruction);
    case Opcode::kDeoptimize:
      return emit_deoptimization(instruction, instruction.node->deopt_reason);
    case Opcode::kUnreachable: return assembler_.ud2();
    default: return emit_inline_sequence(instruction);
  }
}

bool Emitter::sets_plain_flags(const Instruction& instruction) {
  return instruction.test < TestKind::kFloatEquality;
}

void Emitter::set_flags(const Instruction& instruction) {
  const Size size = instruction.test_size;
  if (instruction.test >= TestKind::kFloat) {
    const x64::XmmOperand right = float_operand(instruction, 1);
    note_faulting_access(instruction);
    return assembler_.ucomis(precision_of(size), float_reg(instruction, 0), right);
  }
  const Operand left = operand(instruction, 0);
  if (instruction.inputs[1].is_immediate()) {
    const Immediate right = instruction.inputs[1].as_immediate();
    note_faulting_access(instruction);
    if (instruction.test == TestKind::kBits) return assembler_.test(size, left, right);
    if (right.value == 0 && left.is_register()) return assembler_.test(size, left, left.reg());
    return assembler_.cmp(size, left, right);
  }
  const Operand right = operand(instruction, 1);
  note_faulting_access(instruction);
  if (instruction.test == TestKind::kBits) return assembler_.test(size, left, right.reg());
  assembler_.cmp(size, left.reg(), right);
}

void Emitter::jump_if(const Instruction& instruction, Flags flags, Label& target) {
  if (instruction.test > TestKind::kFloatEquality) {
    return jump_by_class(instruction, flags == Flags::kEqual, target);
  }
  set_flags(instruction);
  if (sets_plain_flags(instruction)) return assembler_.jcc(flags, target);
  Label unordered;
  if (flags == Flags::kEqual) {
    assembler_.jcc(Flags::kParity, unordered, Distance::kShort);
  } else {
    assembler_.jcc(Flags::kParity, target);
  }
  assembler_.jcc(flags, target);
  masm_.bind(unordered);
}

void Emitter::jump_by_class(const Instruction& instruction, bool if_passes, Label& target) {
  Label fall_through;
  Label& passed = if_passes ? target : fall_through;
  Label& failed = if_passes ? fall_through : target;
  const Register object = reg(instruction, 0);
  if (!instruction.node->tests_non_null && instruction.null_reason == DeoptReason::kNone) {
    assembler_.test(Size::k32, object, object);
    assembler_.jcc(Flags::kZero, instruction.test == TestKind::kCastable ? passed : failed);
  }
  const Node* type = instruction.node->input(1);
  if (instruction.general_temps != 0) {
    const Register subtype = general(instruction.temps[0]);
    masm_.load_class(subtype, object);
    if (type->is(Op::kClass)) {
      masm_.check_subtype(subtype, *type->klass, failed);
    } else {
      masm_.check_subtype(subtype, reg(instruction, 1), failed);
    }
    if (if_passes) assembler_.jmp(target);
  } else {
    const Predicate predicate = if_passes ? Predicate::kEqual : Predicate::kNotEqual;
    if (instruction.test == TestKind::kHasClass) {
      masm_.branch_on_class(predicate, object, *type->klass, target);
    } else {
      const size_t entry = offsetof(Class, display) + type->klass->depth * sizeof(Link<Class>);
      masm_.branch(predicate, Size::k32, class_member(kScratch, object, entry),
                   Immediate::metadata(type->klass), target);
    }
  }
  note_faulting_access(instruction, masm_.header_load_offset());
  masm_.bind(fall_through);
}

// The class space's offset goes into the displacement, which saves adding it.
Memory Emitter::class_member(Register temp, Register object, size_t offset) {
  masm_.load_class_id(temp, object);
  assembler_.shl(Size::k32, temp, kClassGranuleShift);
  return Memory::linked(temp, static_cast<int32_t>(kClassSpaceOffset + offset));
}

void Emitter::jump_to(const lir::Block& block) {
  if (!is_next(block)) assembler_.jmp(label_of(block));
}

void Emitter::emit_branch(const Instruction& instruction) {
  const lir::Block* taken = block_->successors[0];
  const lir::Block* other = block_->successors[1];
  Flags flags = instruction.flags;
  if (is_next(*taken) || (!is_next(*other) && other->frequency > taken->frequency)) {
    std::swap(taken, other);
    flags = negate(flags);
  }
  jump_if(instruction, flags, label_of(*taken));
  jump_to(*other);
}

// Without a frame the function runs for a bounded time, and returns to a frame that was the top
// one a moment ago, so it needs no poll.
void Emitter::emit_return(const Instruction& instruction) {
  bool returns_reference = false;
  if (!instruction.operands.empty()) {
    move_input(kResultRegister, instruction, 0);
    returns_reference = instruction.node->input(0)->type == Type::kRef;
  }
  if (has_frame_) return masm_.return_from_frame(returns_reference);
  masm_.ret();
}

}  // namespace bromo::optimizer::machine
