// The baseline compiler's code for instructions that go on to the next one.
#include "baseline/compiler/compiler.h"
#include "linker/classes/mirrors.h"
#include "linker/resolution/resolution.h"
#include "linker/tables/well_known.h"
#include "runtime/entry_points.h"
#include "threads/tool_hooks.h"

namespace bromo::baseline {

using classfile::Tag;
using enum Predicate;
using enum Size;
using enum ValueKind;

namespace {

const Method& target_of(Opcode opcode, const ResolvedCall& call) {
  return opcode == Opcode::kInvokespecial ? *call.special_target : *call.method;
}

}  // namespace

// --- Instructions

void Compiler::emit_instruction(Instruction instruction) {
  using enum Opcode;
  const Opcode opcode = instruction.opcode();
  if (info(opcode).length == 1 && emit_plain(opcode)) return;
  if (is_local_load(opcode)) {
    return stack_.push_local(instruction.value_kind(), instruction.local_index());
  }
  if (is_local_store(opcode))
    return store_local(instruction.value_kind(), instruction.local_index());
  if (is_return(opcode)) return emit_return(opcode);
  if (is_branch(opcode) && falls_through(opcode)) {
    return emit_conditional_branch(instruction, pop_operands_of(opcode));
  }

  switch (opcode) {
    case kBipush:
    case kSipush: return stack_.push_constant(kInt, instruction.int_constant());
    case kIinc:
      stack_.detach_local(instruction.local_index(), false);
      return update(BinaryOp::kAdd, k32, frame_slot(instruction.local_index()),
                    instruction.increment());
    case kJsr:
    case kJsrW: stack_.push_constant(kInt, instruction.next_bci()); [[fallthrough]];
    case kGoto:
    case kGotoW: return emit_goto(instruction.branch_target());
    case kRet: return emit_subroutine_return(instruction);
    case kTableswitch: return emit_table_switch(instruction.as_switch());
    case kLookupswitch: {
      const classfile::Switch cases = instruction.as_switch();
      const Register key = stack_.load(kInt);
      stack_.drop(1);
      stack_.flush();
      Label unmatched;
      emit_lookup(cases, key, 0, cases.case_count(), unmatched);
      bind(unmatched);
      return emit_case(0, cases.default_target());
    }
    default:
      if (!emit_resolved(instruction)) emit_step(instruction);
  }
}

bool Compiler::emit_resolved(Instruction instruction) {
  const Opcode opcode = instruction.opcode();
  if (is_invoke(opcode)) return emit_invoke(instruction);
  if (is_field_access(opcode)) return emit_field_access(instruction);
  if (is_between(opcode, Opcode::kLdc, Opcode::kLdc2W)) return emit_constant(instruction);
  if (opcode != Opcode::kCheckcast && opcode != Opcode::kInstanceof) {
    return emit_allocation(instruction);
  }
  const Class* type = resolved_class(instruction);
  if (type == nullptr) return false;
  if (opcode == Opcode::kCheckcast) {
    check_cast(type, [] {});
  } else {
    instance_of(type, [] {});
  }
  return true;
}

void Compiler::emit_step(Instruction instruction) {
  const Opcode opcode = instruction.opcode();
  stack_.flush();
  point_at_operands();
  move(k32, kPositionRegister, position_);
  call(template_stubs.step[raw(opcode)]);
  point_at_frame_end();

  const classfile::StackEffect effect = stack_effect(flow_.method().pool, instruction);
  stack_.drop(effect.pops);
  if (is_invoke(opcode) && effect.pushes != 0)
    store(k64, stack_.home(stack_.depth()), kResultRegister);
  stack_.push_stored(effect.pushes);
  if (opcode == Opcode::kNew) stack_.set_not_null(0);
}

bool Compiler::emit_constant(Instruction instruction) {
  const Tag tag = flow_.method().pool.tag(instruction.pool_index());
  if (tag > Tag::kDouble && resolved_word(instruction) == 0) return false;
  const auto value = linker::try_load_constant(thread_, *method_.version, instruction.pool_index());
  if (!value) return false;
  if (value->kind() == kReference) {
    push_object(value->as_handle());
  } else {
    const ValueKind kind = stack_kind(value->kind());
    stack_.push_constant(kind, slot_count(kind) == 2 ? value->as_long() : value->as_int());
  }
  return true;
}

bool Compiler::emit_field_access(Instruction instruction) {
  const Opcode opcode = instruction.opcode();
  const ResolvedField* field = Link<ResolvedField>::from_bits(resolved_word(instruction));
  if (field == nullptr ||
      (load_acquire(field->permits) & field_permit(opcode, method_.field_write_permit)) == 0) {
    return false;
  }
  if (is_field_read(opcode)) {
    get_field(field->kind, is_static_access(opcode), field);
  } else {
    put_field(field->kind, is_static_access(opcode), field);
  }
  return true;
}

// --- Allocation

void Compiler::emit_new_array(const Class& type) {
  allocate_object(1, [&](Register result) {
    stack_.copy_to(kRecordRegister, kInt);
    allocate_array(
        result, type, kRecordRegister,
        calling(runtime::allocate_array, result, Immediate::metadata(&type), kRecordRegister));
  });
}

bool Compiler::emit_allocation(Instruction instruction) {
  if (instruction.opcode() == Opcode::kNewarray) {
    emit_new_array(linker::primitive_array_class(instruction.element_kind()));
    return true;
  }
  if (instruction.opcode() == Opcode::kMultianewarray) return false;
  const Class* type = resolved_class(instruction);
  if (type == nullptr) return false;
  if (instruction.opcode() == Opcode::kAnewarray) {
    const Class* array_class = load_acquire(type->array_class);
    if (array_class != nullptr) emit_new_array(*array_class);
    return array_class != nullptr;
  }
  if (!type->is_initialized() || type->is_abstract() || type->is_interface()) return false;
  allocate_object(0, [&](Register result) {
    allocate_instance(result, *type,
                      calling(runtime::allocate_instance, result, Immediate::metadata(type)));
  });
  return true;
}

// --- Calls

const ResolvedCall* Compiler::resolved_call(Instruction instruction) const {
  const ResolvedCall* call = Link<ResolvedCall>::from_bits(resolved_word(instruction));
  if (instruction.opcode() != Opcode::kInvokedynamic) {
    const bool is_permitted =
        call != nullptr && (load_acquire(call->permits) & call_permit(instruction.opcode())) != 0;
    return is_permitted ? call : nullptr;
  }
  while (call != nullptr && call->instruction != method_.bytecode.get() + bci_) call = call->next;
  return call;
}

// Leaves the method register set.
void Compiler::select_target(Opcode opcode, const ResolvedCall& call) {
  const bool is_special = opcode == Opcode::kInvokespecial;
  const Method& method = target_of(opcode, call);
  const bool has_receiver = invokes_with_receiver(opcode);
  const Dispatch dispatch = has_receiver && !is_special ? call.dispatch : Dispatch::kDirect;
  const Class* required = nullptr;
  if (opcode == Opcode::kInvokeinterface) required = call.named_class;
  if (is_special && call.special_checks_receiver) required = method_.holder;

  const uint32_t above = call.argument_slots - 1;
  const bool needs_class = dispatch != Dispatch::kDirect || required != nullptr;
  if (has_receiver && (needs_class || !stack_.is_not_null(above))) {
    const Register receiver = stack_.load(kReference, above);
    const auto unless_instance_of = [&](const Class* type) -> Label& {
      return throwing(runtime::throw_wrong_receiver, receiver, Immediate::metadata(type));
    };
    check_null(above, receiver);
    if (needs_class && is_special) load_class(kTypeRegister, receiver);
    if (needs_class && !is_special) load_and_profile_class(receiver);
    // Finding the method of an interface checks for that interface.
    if (required != nullptr && !(dispatch == Dispatch::kInterface && required == method.holder)) {
      check_subtype(kTypeRegister, *required, unless_instance_of(required));
    }
    if (dispatch == Dispatch::kVirtual) {
      load_virtual_method(kMethodRegister, kTypeRegister, method.dispatch_index);
    } else if (dispatch == Dispatch::kInterface) {
      load_interface_method(kMethodRegister, kTypeRegister, *method.holder, method.dispatch_index,
                            unless_instance_of(method.holder));
    }
  }
  if (dispatch == Dispatch::kDirect) move(k32, kMethodRegister, Immediate::metadata(&method));
}

void Compiler::call_selected(uint32_t argument_slots) {
  const bool uses_stack = argument_slots > kArgumentRegisterCount;
  const Memory last_argument = stack_.home(stack_.depth() - 1);
  stack_.pass_arguments(argument_slots);
  if (uses_stack) set_stack_pointer(last_argument);
  store(k32, BROMO_FRAME(position), position_.immediate().value | TemplateFrame::kCalling);
  call_method();
  if (uses_stack) point_at_frame_end();
}

// Only an object with a finalizer needs the call.
void Compiler::emit_object_construction(const Method& constructor) {
  Label done;
  stack_.flush(1);
  load_class(kTypeRegister, stack_.load(kReference));
  branch_on_finalizer(false, kTypeRegister, done, Distance::kShort);
  move(k32, kMethodRegister, Immediate::metadata(&constructor));
  call_selected(1);
  bind(done);
}

bool Compiler::emit_invoke(Instruction instruction) {
  const Opcode opcode = instruction.opcode();
  const ResolvedCall* call = resolved_call(instruction);
  if (call == nullptr) return false;
  if (opcode == Opcode::kInvokespecial && is_object_constructor(*call->special_target) &&
      !tool_hooks.traces_calls) {
    emit_object_construction(*call->special_target);
    return true;
  }

  stack_.flush(call->argument_slots);
  select_target(opcode, *call);
  if (call->appendix != 0) {
    push_object(thread_.handle(linker::resolved_object(method_.keeper(), call->appendix)));
  }
  call_selected(call->argument_slots + (call->appendix != 0 ? 1 : 0));
  if (call->result_slots != 0) {
    stack_.push(stack_kind(target_of(opcode, *call).result_kind), kResultRegister);
  }
  return true;
}

}  // namespace bromo::baseline
