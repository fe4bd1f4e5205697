// The templates of constants, locals, arithmetic and control, and their calls of the runtime.
#include "baseline/x64/templates.h"

#include <bit>

#include "runtime/entry_points.h"

namespace bromo::x64 {

using enum Condition;
using enum Size;
using enum ValueKind;

namespace {

constexpr uint32_t kShortFormLocals = 4;  // As in iload_0 to iload_3.

constexpr bool is_floating(ValueKind kind) { return kind == kFloat || kind == kDouble; }

constexpr Precision precision_of(ValueKind kind) {
  return kind == kFloat ? Precision::kSingle : Precision::kDouble;
}

}  // namespace

bool Templates::emit_plain(Opcode opcode) {
  if (is_between(opcode, Opcode::kIload0, Opcode::kAload3)) {
    const uint32_t index = distance(Opcode::kIload0, opcode);
    stack_.push_local(kind_in_group(index / kShortFormLocals), index % kShortFormLocals);
  } else if (is_between(opcode, Opcode::kIstore0, Opcode::kAstore3)) {
    const uint32_t index = distance(Opcode::kIstore0, opcode);
    store_local(kind_in_group(index / kShortFormLocals), index % kShortFormLocals);
  } else if (is_array_load(opcode)) {
    load_element(kind_in_group(distance(Opcode::kIaload, opcode)));
  } else if (is_array_store(opcode)) {
    store_element(kind_in_group(distance(Opcode::kIastore, opcode)));
  } else if (is_between(opcode, Opcode::kIadd, Opcode::kI2s) && opcode != Opcode::kIinc) {
    arithmetic(opcode);
  } else if (is_between(opcode, Opcode::kLcmp, Opcode::kDcmpg)) {
    compare_three_way(opcode);
  } else if (opcode == Opcode::kArraylength) {
    array_length();
  } else if (opcode == Opcode::kAthrow) {
    throw_top();
  } else if (opcode == Opcode::kMonitorenter || opcode == Opcode::kMonitorexit) {
    monitor_operation(opcode == Opcode::kMonitorenter);
  } else {
    return push_constant(opcode) || shuffle(opcode);
  }
  return true;
}

bool Templates::push_constant(Opcode opcode) {
  if (opcode == Opcode::kAconstNull) {
    stack_.push_constant(kReference, 0);
  } else if (is_between(opcode, Opcode::kIconstM1, Opcode::kIconst5)) {
    stack_.push_constant(kInt, raw(opcode) - raw(Opcode::kIconst0));
  } else if (is_between(opcode, Opcode::kLconst0, Opcode::kLconst1)) {
    stack_.push_constant(kLong, distance(Opcode::kLconst0, opcode));
  } else if (is_between(opcode, Opcode::kFconst0, Opcode::kFconst2)) {
    const auto value = static_cast<float>(distance(Opcode::kFconst0, opcode));
    stack_.push_constant(kFloat, std::bit_cast<int32_t>(value));
  } else if (is_between(opcode, Opcode::kDconst0, Opcode::kDconst1)) {
    const auto value = static_cast<double>(distance(Opcode::kDconst0, opcode));
    stack_.push_constant(kDouble, std::bit_cast<int64_t>(value));
  } else {
    return false;
  }
  return true;
}

bool Templates::shuffle(Opcode opcode) {
  constexpr uint32_t kDuplicateForms = 3;
  if (is_between(opcode, Opcode::kDup, Opcode::kDup2X2)) {
    const uint32_t index = distance(Opcode::kDup, opcode);
    stack_.duplicate(1 + index / kDuplicateForms, index % kDuplicateForms);
  } else if (opcode == Opcode::kPop || opcode == Opcode::kPop2) {
    stack_.drop(info(opcode).pops);
  } else if (opcode == Opcode::kSwap) {
    stack_.swap();
  } else {
    return opcode == Opcode::kNop;
  }
  return true;
}

// --- Locals

void Templates::store_local(ValueKind kind, uint32_t local) {
  stack_.detach_local(local, kind == kReference && stack_.is_not_null(0));
  stack_.pop_to(kind, frame_slot(local));
}

void Templates::increment(Memory local, Source amount) {
  if (amount.is_immediate()) {
    add(k32, local, amount.immediate());
  } else {
    add(k32, local, amount.operand().reg());
  }
}

// --- Arithmetic

void Templates::arithmetic(Opcode opcode) {
  constexpr uint32_t kNumericKinds = 4;
  constexpr uint32_t kIntegerKinds = 2;
  if (opcode >= Opcode::kI2b)
    return convert(kInt, kind_in_group(5 + distance(Opcode::kI2b, opcode)));
  if (opcode >= Opcode::kI2l) {
    // Each kind converts to the three others.
    const uint32_t from = distance(Opcode::kI2l, opcode) / (kNumericKinds - 1);
    const uint32_t other = distance(Opcode::kI2l, opcode) % (kNumericKinds - 1);
    return convert(kind_in_group(from), kind_in_group(other < from ? other : other + 1));
  }
  if (opcode >= Opcode::kIand) {
    constexpr AluOp kOps[] = {AluOp::kAnd, AluOp::kOr, AluOp::kXor};
    const uint32_t index = distance(Opcode::kIand, opcode);
    return integer_operation(kOps[index / kIntegerKinds], kind_in_group(index % kIntegerKinds));
  }
  if (opcode >= Opcode::kIshl) {
    constexpr ShiftOp kOps[] = {ShiftOp::kShl, ShiftOp::kSar, ShiftOp::kShr};
    const uint32_t index = distance(Opcode::kIshl, opcode);
    return shift_operation(kOps[index / kIntegerKinds], kind_in_group(index % kIntegerKinds));
  }

  const uint32_t column = distance(Opcode::kIadd, opcode) % kNumericKinds;
  const ValueKind kind = kind_in_group(column);
  const bool is_float = is_floating(kind);
  switch (static_cast<Opcode>(raw(opcode) - column)) {
    case Opcode::kIadd:
      return is_float ? float_operation(FloatOp::kAdd, kind) : integer_operation(AluOp::kAdd, kind);
    case Opcode::kIsub:
      return is_float ? float_operation(FloatOp::kSub, kind) : integer_operation(AluOp::kSub, kind);
    case Opcode::kImul: return is_float ? float_operation(FloatOp::kMul, kind) : multiply(kind);
    case Opcode::kIdiv:
      return is_float ? float_operation(FloatOp::kDiv, kind) : division(kind, rax);
    case Opcode::kIrem: return is_float ? remainder_of_floats(kind) : division(kind, rdx);
    default: return negate_value(kind);
  }
}

void Templates::integer_operation(AluOp op, ValueKind kind) {
  const Source right = stack_.source(kind);
  const Register left = stack_.load(kind, slot_count(kind));
  if (right.is_immediate()) {
    alu(op, size_of(kind), left, right.immediate());
  } else {
    alu(op, size_of(kind), left, right.operand());
  }
  stack_.drop(2 * slot_count(kind));
  stack_.push(kind, left);
}

void Templates::multiply(ValueKind kind) {
  const Source right = stack_.source(kind);
  const Register left = stack_.load(kind, slot_count(kind));
  if (right.is_immediate()) {
    imul(size_of(kind), left, left, static_cast<int32_t>(right.immediate().value));
  } else {
    imul(size_of(kind), left, right.operand());
  }
  stack_.drop(2 * slot_count(kind));
  stack_.push(kind, left);
}

void Templates::division(ValueKind kind, Register result) {
  const VirtualStack::Value& known = stack_.peek(kind);
  const bool is_safe = known.in == VirtualStack::Value::In::kConstant && known.bits > 0;
  stack_.reserve(rax);
  stack_.reserve(rdx);
  const Register divisor = stack_.load(kind);
  stack_.copy_to(rax, kind, slot_count(kind));
  if (is_safe) {
    sign_extend_rax(size_of(kind));
    idiv(size_of(kind), divisor);
  } else {
    test(size_of(kind), divisor, divisor);
    jcc(kZero, throwing(runtime::throw_divide_by_zero));
    divide(size_of(kind), divisor);
  }
  stack_.drop(2 * slot_count(kind));
  stack_.push(kind, result);
}

void Templates::shift_operation(ShiftOp op, ValueKind kind) {
  const VirtualStack::Value count = stack_.peek(kInt);
  const bool is_constant = count.in == VirtualStack::Value::In::kConstant;
  if (!is_constant) {
    stack_.reserve(rcx);
    stack_.copy_to(rcx, kInt);
  }
  const Register value = stack_.load(kind, 1);
  if (is_constant) {
    shift(op, size_of(kind), value, count.bits & (kind == kInt ? 31 : 63));
  } else {
    shift_by_cl(op, size_of(kind), value);
  }
  stack_.drop(1 + slot_count(kind));
  stack_.push(kind, value);
}

void Templates::float_operation(FloatOp op, ValueKind kind) {
  const XmmOperand right = stack_.float_source(kind);
  const XmmRegister left = stack_.load_float(kind, slot_count(kind));
  float_op(op, precision_of(kind), left, right);
  stack_.drop(2 * slot_count(kind));
  stack_.push(kind, left);
}

void Templates::remainder_of_floats(ValueKind kind) {
  stack_.flush();
  mov_float(precision_of(kind), xmm0, stack_.float_source(kind, slot_count(kind)));
  mov_float(precision_of(kind), xmm1, stack_.float_source(kind));
  float_remainder(precision_of(kind));
  stack_.drop(2 * slot_count(kind));
  stack_.push(kind, xmm0);
}

void Templates::negate_value(ValueKind kind) {
  const Register value = stack_.load(kind);
  if (is_floating(kind)) {
    bit(BitOp::kComplement, size_of(kind), value, static_cast<uint8_t>(kind == kFloat ? 31 : 63));
  } else {
    neg(size_of(kind), value);
  }
  stack_.drop(slot_count(kind));
  stack_.push(kind, value);
}

void Templates::convert(ValueKind from, ValueKind to) {
  const auto replace_with = [&](auto result) {
    stack_.drop(slot_count(from));
    stack_.push(stack_kind(to), result);
  };
  if (is_floating(from) && is_floating(to)) {
    const XmmRegister value = stack_.load_float(from);
    cvt_float_to_float(precision_of(to), value, value);
    replace_with(value);
  } else if (is_floating(from)) {
    const XmmRegister value = stack_.load_float(from);
    const Register result = stack_.temporary();
    float_to_integer(size_of(to), result, precision_of(from), value);
    replace_with(result);
  } else if (is_floating(to)) {
    const Register value = stack_.load(from);
    const XmmRegister result = stack_.float_temporary();
    sse(VectorOp::kXorps, result, result);  // Or the conversion would wait for its old value.
    cvt_int_to_float(precision_of(to), result, size_of(from), value);
    replace_with(result);
  } else {
    const Register value = stack_.load(from);
    if (to == kLong) {
      movsx(k64, value, k32, value);
    } else {
      load_value(to, value, value);
    }
    replace_with(value);
  }
}

// --- Comparisons

// Pops two values, and sets the flags.
void Templates::compare(ValueKind kind) {
  const Source right = stack_.source(kind);
  if (right.is_immediate()) {
    const Source left = stack_.source(kind, slot_count(kind));
    const Operand operand =
        left.is_immediate() ? stack_.load(kind, slot_count(kind)) : left.operand();
    cmp(size_of(kind), operand, right.immediate());
  } else {
    cmp(size_of(kind), stack_.load(kind, slot_count(kind)), right.operand());
  }
  stack_.drop(2 * slot_count(kind));
}

void Templates::compare_three_way(Opcode opcode) {
  const Register result = stack_.temporary();
  if (opcode == Opcode::kLcmp) {
    compare(kLong);
    sign_of_comparison(result);
  } else {
    const ValueKind kind = opcode <= Opcode::kFcmpg ? kFloat : kDouble;
    const XmmRegister right = stack_.load_float(kind);
    const XmmRegister left = stack_.load_float(kind, slot_count(kind));
    const int unordered = opcode == Opcode::kFcmpl || opcode == Opcode::kDcmpl ? -1 : 1;
    compare_floats(result, precision_of(kind), left, right, unordered);
    stack_.drop(2 * slot_count(kind));
  }
  stack_.push(kInt, result);
}

Condition Templates::condition_of(Opcode branch) {
  constexpr Condition kConditions[] = {kEqual,        kNotEqual, kLess,
                                       kGreaterEqual, kGreater,  kLessEqual};
  const Opcode first = branch >= Opcode::kIfnull ? Opcode::kIfnull : Opcode::kIfeq;
  return kConditions[distance(first, branch) % std::size(kConditions)];
}

Condition Templates::compare_for_branch(Opcode opcode) {
  const ValueKind kind = opcode >= Opcode::kIfAcmpeq ? kReference : kInt;
  if (info(opcode).pops == 1) stack_.push_constant(kind, 0);
  compare(kind);
  return condition_of(opcode);
}

void Templates::count_branch(bool is_taken) {
  const int32_t counter =
      is_taken ? offsetof(BranchProfile, taken) : offsetof(BranchProfile, not_taken);
  with_profile([&](Memory record) { inc(k32, record.plus(counter)); });
}

// --- Entering and leaving a method

void Templates::lock_method(Register object) {
  set_lock_mark();
  lock_object(object, calling(runtime::monitor_enter, kNoRegister, object));
  resume();
}

void Templates::release_locks() {
  stack_.flush();
  store_position();
  call(template_stubs.release_locks);
}

void Templates::return_value(ValueKind kind, FunctionRef<void()> narrow) {
  if (kind != kVoid) stack_.copy_to(kResultRegister, kind);
  if (kind == kInt) narrow();
  return_from_frame(kind == kReference);
}

void Templates::count_down(Memory counter, Address (*policy)(Thread*)) {
  sub(k32, counter, 1);
  const Memory top = stack_.home(stack_.depth() == 0 ? 0 : stack_.depth() - 1);
  jcc(kSign, add_call(Call::Kind::kTierUp, policy, top, Immediate{0}).entry);
  resume();
}

void Templates::notify_entry() {
  test(k8, BROMO_THREAD(traced_events), kTraceCalls);
  jcc(kNotZero, calling(runtime::method_entered));
  resume();
}

void Templates::poll_in_loop() {
  poll(calling(runtime::poll));
  resume();
}

// --- Calls of the runtime

Templates::Call& Templates::add_call(Call::Kind kind, Address function, uint8_t argument_count,
                                     Source first, Source second) {
  stack_.list_unstored_references(unstored_);
  return calls_.emplace_back(Call{.kind = kind,
                                  .argument_count = argument_count,
                                  .function = function,
                                  .position = position_,
                                  .first = first,
                                  .second = second,
                                  .unstored_end = static_cast<uint32_t>(unstored_.size())});
}

void Templates::emit_runtime_calls() {
  uint32_t next_unstored = 0;
  for (Call& call : calls_) {
    bind(call.entry);
    for (; next_unstored < call.unstored_end; ++next_unstored) {
      stack_.store(unstored_[next_unstored].value, unstored_[next_unstored].home);
    }
    move(k32, BROMO_FRAME(position), call.position);
    emit_call(call);
  }
  // The last call's return address must still lie in this code.
  int3();
  calls_.clear();
  unstored_.clear();
  emit_slow_paths();
  calls_.clear();
  unstored_.clear();
}

void Templates::emit_call(Call& pending) {
  if (pending.kind == Call::Kind::kNullPointer) return call(template_stubs.throw_null_pointer);
  if (pending.kind == Call::Kind::kOutOfBounds) {
    move(k32, kRecordRegister, pending.first);
    mov(k32, kScratch, length_address(pending.second.operand().reg()));
    return call(template_stubs.throw_index_out_of_bounds);
  }

  const Immediate function{static_cast<int64_t>(pending.function),
                           RelocationKind::kRuntimeFunction};
  switch (pending.argument_count) {
    case 0: call_runtime(function, {}); break;
    case 1: call_runtime(function, {pending.first}); break;
    default: call_runtime(function, {pending.first, pending.second}); break;
  }

  if (pending.kind == Call::Kind::kResume) {
    if (pending.result != kNoRegister) mov(pending.result_size, pending.result, kScratch);
    jmp(pending.resume);
  } else if (pending.kind == Call::Kind::kTierUp) {
    test(k64, kScratch, kScratch);
    jcc(kZero, pending.resume);
    // A loop may start at a handler, whose compiled entry expects its exception here.
    move(k32, kResultRegister, pending.first);
    jmp(kScratch);
  }
}

}  // namespace bromo::x64
