// Emits tests of classes, and the jumps, selects and returns.
#include "optimizer/backend/emission/emitter.h"

namespace bromo::optimizer::machine {

void CodeEmitter::jump_on_test(const Instruction& instruction, bool if_holds, Label& target) {
  if (instruction.test.kind == InputTest::Kind::kClass) {
    return jump_on_class(instruction, if_holds, target);
  }
  jump_on_comparison(instruction, if_holds, target);
}

void CodeEmitter::jump_on_class(const Instruction& instruction, bool if_holds, Label& target) {
  const Condition condition = instruction.test.condition;
  const bool jumps_on_match = if_holds != is_negated(condition);
  Label fall_through;
  Label& match = jumps_on_match ? target : fall_through;
  Label& mismatch = jumps_on_match ? fall_through : target;
  const Register object = reg(instruction, 0);
  if (!instruction.node->tests_non_null && instruction.fault_reason == DeoptReason::kNone) {
    masm_.branch_if_zero(Size::k32, object, tests_cast(condition) ? match : mismatch);
  }
  const Node& type = *instruction.node->input(1);
  const Predicate predicate = jumps_on_match ? Predicate::kEqual : Predicate::kNotEqual;
  if (searches_supertypes(condition, type)) {
    const Register subtype = lir::as_general(instruction.temps[0]);
    masm_.load_class(subtype, object);
    if (type.is(Op::kClass)) {
      masm_.check_subtype(subtype, *type.klass, mismatch);
    } else {
      masm_.check_subtype(subtype, reg(instruction, 1), mismatch);
    }
    if (jumps_on_match) masm_.jump(target);
  } else if (tests_exact_class(condition)) {
    masm_.branch_on_class(predicate, object, *type.klass, target);
  } else {
    const size_t entry = offsetof(Class, display) + type.klass->depth * sizeof(Link<Class>);
    masm_.branch(predicate, Size::k32, class_member(kScratch, object, entry),
                 Immediate::metadata(type.klass), target);
  }
  note_faulting_access(instruction, masm_.header_load_offset());
  masm_.bind(fall_through);
}

// The class space's offset goes into the displacement, which saves adding it.
Memory CodeEmitter::class_member(Register temp, Register object, size_t offset) {
  masm_.load_class_id(temp, object);
  masm_.shift(ShiftKind::kLeft, Size::k32, temp, temp, kClassGranuleShift);
  return Memory::linked(temp, static_cast<int32_t>(kClassSpaceOffset + offset));
}

void CodeEmitter::emit_select(const Instruction& instruction) {
  if (try_select_without_jump(instruction)) return;
  const auto set_result = [&](bool holds) {
    if (instruction.opcode == Opcode::kSetIf) {
      masm_.move(Size::k32, result(instruction), holds ? 1 : 0);
    } else {
      move_input(instruction.result_location, instruction, holds ? 2 : 3);
    }
  };
  Label holds;
  Label done;
  jump_on_test(instruction, true, holds);
  set_result(false);
  masm_.jump(done, Distance::kShort);
  masm_.bind(holds);
  set_result(true);
  masm_.bind(done);
}

void CodeEmitter::jump_to(const lir::Block& block) {
  if (!is_next(block)) masm_.jump(label_of(block));
}

void CodeEmitter::emit_jump() {
  for (const lir::Move& move : block_->exit_moves) moves_.add(transfer_for(move));
  resolve_moves();
  jump_to(*block_->successors.front());
}

void CodeEmitter::emit_branch(const Instruction& instruction) {
  const lir::Block& if_true = *block_->successors[0];
  const lir::Block& if_false = *block_->successors[1];
  const bool jumps_if_false =
      is_next(if_true) || (!is_next(if_false) && if_false.frequency > if_true.frequency);
  jump_on_test(instruction, !jumps_if_false, label_of(jumps_if_false ? if_false : if_true));
  jump_to(jumps_if_false ? if_true : if_false);
}

// Without a frame the function runs for a bounded time, and returns to a frame that was the top
// one a moment ago, so it needs no poll.
void CodeEmitter::emit_return(const Instruction& instruction) {
  bool returns_reference = false;
  if (!instruction.operands.empty()) {
    move_input(kResultRegister, instruction, 0);
    returns_reference = instruction.node->input(0)->type == Type::kRef;
  }
  drop_wide_vectors();
  if (has_frame_) return masm_.return_from_frame(returns_reference);
  masm_.ret();
}

}  // namespace bromo::optimizer::machine
