// The baseline compiler's code for branches, switches and returns.
#include "baseline/compiler/compiler.h"
#include "runtime/entry_points.h"
#include "threads/tool_hooks.h"

namespace bromo::baseline {

using enum Predicate;
using enum Size;
using enum ValueKind;

void Compiler::emit_conditional_branch(Instruction instruction, const Comparison& operands) {
  const Predicate predicate = predicate_of(instruction.opcode());
  stack_.flush();
  Label& target = block_at(instruction.branch_target()).start;
  if (profile_ == nullptr) return branch_on(predicate, operands, target, Distance::kFar);
  Label not_taken;
  branch_on(inverse(predicate), operands, not_taken, Distance::kShort);
  count_branch(true);
  jump(target);
  bind(not_taken);
  count_branch(false);
}

void Compiler::emit_goto(Bci target) {
  stack_.flush();
  jump(block_at(target).start);
}

void Compiler::emit_case(uint32_t counter, Bci target) {
  with_profile([&](Memory record) {
    increment(k32, record.plus(static_cast<int32_t>(counter * sizeof(uint32_t))));
  });
  jump(block_at(target).start);
}

void Compiler::emit_table_switch(const classfile::Switch& cases) {
  const Register index = stack_.load(kInt);
  stack_.drop(1);
  stack_.flush();
  Label in_range;
  Label table;
  subtract(k32, index, index, cases.case_at(0).key);
  branch(kBelow, k32, index, cases.case_count(), in_range, Distance::kShort);
  emit_case(0, cases.default_target());

  bind(in_range);
  with_profile([&](Memory record) {
    increment(k32,
              Memory::in_window(index, Scale::k4, record.displacement + int32_t{sizeof(uint32_t)}));
  });
  load(k32, index, Memory::table(table, index, Scale::k4));
  if (has_window_register()) add(k64, index, index, kWindowRegister);
  jump(index);
  align(sizeof(uint32_t));
  bind(table);
  for (uint32_t i = 0; i < cases.case_count(); ++i) {
    emit_address32(block_at(cases.case_at(i).target).start);
  }
}

// Searches the cases from `low` up to `high`. It may also fall through if none matches.
void Compiler::emit_lookup(const classfile::Switch& cases, Register key, uint32_t low,
                           uint32_t high, Label& unmatched) {
  constexpr uint32_t kLinearCases = 4;
  if (high - low > kLinearCases) {
    const uint32_t middle = (low + high) / 2;
    Label upper_half;
    branch(kGreaterEqual, k32, key, cases.case_at(middle).key, upper_half);
    emit_lookup(cases, key, low, middle, unmatched);
    jump(unmatched);
    bind(upper_half);
    return emit_lookup(cases, key, middle, high, unmatched);
  }
  for (uint32_t i = low; i < high; ++i) {
    Label other;
    branch(kNotEqual, k32, key, cases.case_at(i).key, other, Distance::kShort);
    emit_case(1 + i, cases.case_at(i).target);
    bind(other);
  }
}

void Compiler::emit_subroutine_return(Instruction instruction) {
  stack_.flush();
  poll_in_loop();  // The return may lead backwards.
  load(k32, kScratch, frame_slot(instruction.local_index()));
  for (const classfile::BlockIndex index : block_->successors) {
    if (!flow_.blocks()[index].is_reachable) continue;
    branch(kEqual, k32, kScratch, flow_.blocks()[index].start, blocks_[index].start);
  }
  trap();
}

void Compiler::notify_return(ValueKind kind) {
  stack_.flush();
  if (kind != kVoid) {
    const Memory result = stack_.home(stack_.depth() - slot_count(kind));
    if (kind == kReference) {
      load_address(k64, kRecordRegister, result);
    } else {
      move(k64, kRecordRegister, result);
    }
  }
  branch(kAnySet, k8, BROMO_THREAD(traced_events), kTraceCalls,
         calling(runtime::method_returning, kNoRegister, kRecordRegister));
  resume();
  // A collection has not updated what the registers held.
  stack_.reset(stack_.depth(), never_null_locals_);
}

void Compiler::emit_return(Opcode opcode) {
  // A constructor's final fields are set before its object is shared.
  if (opcode == Opcode::kReturn && method_.is_constructor()) fence(Fence::kStoreStore);
  if (tool_hooks.traces_calls) notify_return(returned_kind(opcode));
  if (method_.is_synchronized() || flow_.has_monitors()) release_locks();
  return_value(returned_kind(opcode), [&] {
    if (method_.result_kind == kBoolean) {
      bit_and(k32, kResultRegister, kResultRegister, 1);
    } else if (method_.result_kind != kInt) {
      load_value(method_.result_kind, kResultRegister, kResultRegister);
    }
  });
}

}  // namespace bromo::baseline
