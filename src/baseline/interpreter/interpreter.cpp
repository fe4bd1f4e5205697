// The interpreter's dispatch, and the order in which its parts are generated.
#include "baseline/interpreter/interpreter.h"
#include "baseline/baseline.h"
#include "runtime/entry_points.h"

namespace bromo::baseline {

using classfile::kOpcodeCount;
using enum Predicate;
using enum Size;
using enum ValueKind;

namespace {

constexpr bool has_step(Opcode opcode) {
  return is_between(opcode, Opcode::kLdc, Opcode::kLdc2W) ||
         is_between(opcode, Opcode::kGetstatic, Opcode::kNew) || opcode == Opcode::kAnewarray ||
         opcode == Opcode::kCheckcast || opcode == Opcode::kInstanceof ||
         opcode == Opcode::kMultianewarray;
}

}  // namespace

// --- Dispatch

void Interpreter::with_profile(FunctionRef<void(Memory)> update) {
  Label unprofiled;
  load(k32, kRecordRegister, BROMO_OWN_METHOD(profile), MemoryOrder::kAcquire);
  branch_if_zero(k32, kRecordRegister, unprofiled, Distance::kShort);
  subtract(k32, kScratch, kPosition, BROMO_OWN_METHOD(bytecode));
  add(k32, kScratch, kScratch, kScratch);
  add(k32, kScratch, kScratch, BROMO_LINKED(kRecordRegister, Profile, record_index));
  load(k16, kScratch, Memory::linked(kScratch));
  static_assert(Profile::kRecordAlignment == 8);
  load_address(k32, kRecordRegister, Memory{kRecordRegister, kScratch, Scale::k8});
  update(Memory::linked(kRecordRegister));
  bind(unprofiled);
}

void Interpreter::start_template() {
  stack_.set_bottom(kVisibleBottom);
  stack_.reset(kVisibleSlots, 0);
}

// Puts every slot on the real stack. The stack pointer never lies above a slot that is in use.
void Interpreter::commit_stack() {
  const int32_t popped = int32_t{kVisibleSlots} - static_cast<int32_t>(stack_.depth());
  const Memory top{kStackPointer, popped * kWord};
  if (popped < 0) {
    set_stack_pointer(top);
    stack_.set_bottom(kVisibleBottom.plus(-popped * kWord));
  }
  stack_.flush();
  if (popped > 0) set_stack_pointer(top);
  start_template();
}

void Interpreter::dispatch(uint32_t advance) {
  load(k8, kOperand, Memory::linked(kPosition, static_cast<int32_t>(advance)));
  if (advance != 0) add(k32, kPosition, kPosition, advance);
  jump(Memory::table(dispatch_table_, kOperand, Scale::k8));
}

void Interpreter::finish() {
  commit_stack();
  if (!is_step_) return dispatch(length_);
  restore_step_return();
  ret();
}

void Interpreter::restore_step_return() {
  float_to_bits(k64, kScratch, kStepReturnRegister);
  set_return_address(kScratch);
}

// --- Operands

// A signed operand fills all 64 bits, unless it is a single byte.
void Interpreter::load_operand(Register to, int32_t offset, Size size, bool is_signed) {
  const Memory operand = Memory::linked(kPosition, offset);
  if (size == k8) {
    load_value(is_signed ? kByte : kBoolean, to, operand);
    return;
  }
  load(size, to, operand);
  reverse_bytes(size, to, to);
  if (is_signed) sign_extend(k64, to, size, to);
}

void Interpreter::load_resolved_word(Label& unresolved) {
  load_operand(kEntry, 1, k16, false);
  load(k32, kScratch, BROMO_OWN_METHOD(resolved));
  load(k32, kEntry, linked_element(kScratch, kEntry, Scale::k4, kEntry), MemoryOrder::kAcquire);
  branch_if_zero(k32, kEntry, unresolved);
}

Memory Interpreter::local_operand() {
  load_operand(kRecordRegister, is_wide_ ? 2 : 1, is_wide_ ? k16 : k8, false);
  negate(k64, kRecordRegister, kRecordRegister);
  return {kFramePointer, kRecordRegister, Scale::k8, TemplateFrame::slot_offset(0)};
}

// The array of resolved constants in the mirror of the method's keeper.
void Interpreter::load_constants(Register to) {
  load(k32, to, BROMO_OWN_METHOD(version));
  load(k32, to, BROMO_LINKED(to, ClassVersion, keeper));
  load_mirror(to, to);
  load_reference(to, field_address(to, kMirrorConstantsOffset));
}

void Interpreter::reload_registers() {
  load(k32, kOwnMethodRegister, BROMO_FRAME(method));
  load(k32, kPosition, BROMO_FRAME(position));
  bit_and(k32, kPosition, kPosition, ~TemplateFrame::kCalling);
}

// --- The whole

// What each instruction starts with once `observe_instructions` has been called.
void Interpreter::emit_tracing() {
  Label notify;
  Label proceed;
  bind(trace_return_);
  branch(kAnySet, k8, BROMO_THREAD(traced_events), kTraceCalls | kTraceReturns, notify,
         Distance::kShort);
  bind(trace_any_);
  branch(kAnySet, k8, BROMO_THREAD(traced_events), kTraceInstructions, notify, Distance::kShort);
  load(k32, kScratch, BROMO_OWN_METHOD(probes), MemoryOrder::kAcquire);
  branch_if_zero(k32, kScratch, proceed, Distance::kShort);
  add(k32, kScratch, kScratch, kPosition);
  subtract(k32, kScratch, kScratch, BROMO_OWN_METHOD(bytecode));
  branch_if_not_zero(k8, Memory::linked(kScratch), notify, Distance::kShort);
  bind(proceed);
  load(k8, kOperand, Memory::linked(kPosition));
  jump(Memory::table(plain_table_, kOperand, Scale::k8));

  bind(notify);
  store_position();
  call_runtime(runtime::observe_instruction);
  branch_if_zero(k64, kScratch, proceed);
  jump(kScratch);
}

void Interpreter::emit_tables() {
  start_stub(template_stubs.dispatch_table);
  for (Label* table : {&dispatch_table_, &plain_table_}) {
    bind(*table);
    for (Label& label : templates_) emit_address64(label);
  }
  start_stub(template_stubs.tracing_table);
  for (uint8_t number = 0; number < kOpcodeCount; ++number) {
    emit_address64(is_return(Opcode{number}) ? trace_return_ : trace_any_);
  }

  bind(narrowing_table_);
  for (uint8_t number = 0; number <= raw(kInt); ++number) {
    const ValueKind kind{number};
    const uint32_t bits = kind == kBoolean ? 1 : 8 * size_in_bytes(kind);
    emit32(static_cast<uint32_t>((uint64_t{1} << bits) - 1));
    emit32(kind == kByte || kind == kShort ? 1U << (bits - 1) : 0);
  }
}

void Interpreter::generate() {
  emit_method_entry();
  bind(back_edge_);
  poll_in_loop();
  count_down(BROMO_OWN_METHOD(loop_countdown), runtime::loop_is_hot);
  dispatch(0);

  for (uint8_t number = 0; number < kOpcodeCount; ++number) {
    align(16);
    bind(templates_[number]);
    emit_template(Opcode{number});
  }

  emit_resumptions();
  emit_tracing();
  emit_runtime_calls();

  start_stub(template_stubs.first_step);
  is_step_ = true;
  for (uint8_t number = 0; number < kOpcodeCount; ++number) {
    if (!has_step(Opcode{number})) continue;
    start_stub(template_stubs.step[number]);
    take_return_address(kScratch);
    bits_to_float(k64, kStepReturnRegister, kScratch);
    load(k32, kOwnMethodRegister, BROMO_FRAME(method));
    emit_template(Opcode{number});
  }

  emit_runtime_calls();
  emit_tables();
  install(CodeKind::kInterpreter, "interpreter");
}

void generate_interpreter() {
  generate_template_stubs();
  Interpreter{}.generate();
}

bool observes_instructions() {
  return load_acquire(*at_address<Address>(template_stubs.dispatch_table)) ==
         *at_address<Address>(template_stubs.tracing_table);
}

void observe_instructions() {
  if (observes_instructions()) return;
  const auto* tracing = at_address<Address>(template_stubs.tracing_table);
  auto* in_use = at_address<Address>(template_stubs.dispatch_table);
  // The first entry comes last, to say that all are done.
  for (size_t i = classfile::kOpcodeCount; i-- > 0;) store_release(in_use[i], tracing[i]);
}

bool is_compiled(const Frame& frame) {
  return frame.code->kind == CodeKind::kBaseline || frame.pc >= template_stubs.first_step;
}

}  // namespace bromo::baseline
