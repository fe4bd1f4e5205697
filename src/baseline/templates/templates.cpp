// The templates of constants, locals, arithmetic and control, and their calls of the runtime.
#include "baseline/templates/templates.h"

#include <bit>

#include "runtime/entry_points.h"

namespace bromo::baseline {

using enum Predicate;
using enum Size;
using enum ValueKind;

namespace {

constexpr uint32_t kShortFormLocals = 4;  // As in iload_0 to iload_3.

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
    push_sign_of_comparison(opcode);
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
    constexpr BinaryOp kOps[] = {BinaryOp::kAnd, BinaryOp::kOr, BinaryOp::kXor};
    const uint32_t index = distance(Opcode::kIand, opcode);
    return integer_operation(kOps[index / kIntegerKinds], kind_in_group(index % kIntegerKinds));
  }
  if (opcode >= Opcode::kIshl) {
    constexpr ShiftKind kOps[] = {ShiftKind::kLeft, ShiftKind::kRightSigned, ShiftKind::kRight};
    const uint32_t index = distance(Opcode::kIshl, opcode);
    return shift_operation(kOps[index / kIntegerKinds], kind_in_group(index % kIntegerKinds));
  }

  const uint32_t column = distance(Opcode::kIadd, opcode) % kNumericKinds;
  const ValueKind kind = kind_in_group(column);
  const bool is_float = is_floating(kind);
  switch (static_cast<Opcode>(raw(opcode) - column)) {
    case Opcode::kIadd:
      return is_float ? float_operation(FloatBinaryOp::kAdd, kind)
                      : integer_operation(BinaryOp::kAdd, kind);
    case Opcode::kIsub:
      return is_float ? float_operation(FloatBinaryOp::kSubtract, kind)
                      : integer_operation(BinaryOp::kSubtract, kind);
    case Opcode::kImul:
      return is_float ? float_operation(FloatBinaryOp::kMultiply, kind)
                      : integer_operation(BinaryOp::kMultiply, kind);
    case Opcode::kIdiv:
      return is_float ? float_operation(FloatBinaryOp::kDivide, kind)
                      : division(kind, kQuotientRegister);
    case Opcode::kIrem:
      return is_float ? remainder_of_floats(kind) : division(kind, kRemainderRegister);
    default: return negate_value(kind);
  }
}

void Templates::integer_operation(BinaryOp op, ValueKind kind) {
  const Source right = stack_.source(kind);
  const Register left = stack_.load(kind, slot_count(kind));
  binary(op, size_of(kind), left, left, right);
  stack_.drop(2 * slot_count(kind));
  stack_.push(kind, left);
}

void Templates::division(ValueKind kind, Register result) {
  const VirtualStack::Value& known = stack_.peek(kind);
  const bool is_safe = known.in == VirtualStack::Value::In::kConstant && known.bits > 0;
  stack_.reserve(kQuotientRegister);
  stack_.reserve(kRemainderRegister);
  const Register divisor = stack_.load(kind);
  stack_.copy_to(kQuotientRegister, kind, slot_count(kind));
  if (is_safe) {
    divide(size_of(kind), divisor);
  } else {
    branch_if_zero(size_of(kind), divisor, throwing(runtime::throw_divide_by_zero));
    divide_wrapping(size_of(kind), divisor);
  }
  stack_.drop(2 * slot_count(kind));
  stack_.push(kind, result);
}

void Templates::shift_operation(ShiftKind op, ValueKind kind) {
  const VirtualStack::Value count = stack_.peek(kInt);
  const bool is_constant = count.in == VirtualStack::Value::In::kConstant;
  if (!is_constant) {
    stack_.reserve(kShiftCountRegister);
    stack_.copy_to(kShiftCountRegister, kInt);
  }
  const Register value = stack_.load(kind, 1);
  if (is_constant) {
    shift(op, size_of(kind), value, value, static_cast<uint8_t>(count.bits));
  } else {
    shift_by_register(op, size_of(kind), value, value);
  }
  stack_.drop(1 + slot_count(kind));
  stack_.push(kind, value);
}

void Templates::float_operation(FloatBinaryOp op, ValueKind kind) {
  const FloatOperand right = stack_.float_source(kind);
  const FloatRegister left = stack_.load_float(kind, slot_count(kind));
  float_binary(op, precision_of(kind), left, left, right);
  stack_.drop(2 * slot_count(kind));
  stack_.push(kind, left);
}

void Templates::remainder_of_floats(ValueKind kind) {
  stack_.flush();
  move_float(precision_of(kind), FloatRegister{0}, stack_.float_source(kind, slot_count(kind)));
  move_float(precision_of(kind), FloatRegister{1}, stack_.float_source(kind));
  float_remainder(precision_of(kind));
  stack_.drop(2 * slot_count(kind));
  stack_.push(kind, kCFloatResultRegister);
}

void Templates::negate_value(ValueKind kind) {
  const Register value = stack_.load(kind);
  if (is_floating(kind)) {
    flip_bit(size_of(kind), value, value, kind == kFloat ? 31 : 63);
  } else {
    negate(size_of(kind), value, value);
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
    const FloatRegister value = stack_.load_float(from);
    convert_float(precision_of(to), value, value);
    replace_with(value);
  } else if (is_floating(from)) {
    const FloatRegister value = stack_.load_float(from);
    const Register result = stack_.temporary();
    float_to_integer(size_of(to), result, precision_of(from), value);
    replace_with(result);
  } else if (is_floating(to)) {
    const Register value = stack_.load(from);
    const FloatRegister result = stack_.float_temporary();
    integer_to_float(precision_of(to), result, size_of(from), value);
    replace_with(result);
  } else {
    const Register value = stack_.load(from);
    if (to == kLong) {
      sign_extend(k64, value, k32, value);
    } else {
      load_value(to, value, value);
    }
    replace_with(value);
  }
}

// --- Comparisons

Templates::Comparison Templates::pop_comparison(ValueKind kind) {
  const uint32_t slots = slot_count(kind);
  const Source right = stack_.source(kind);
  const Source left = right.is_immediate() ? stack_.source(kind, slots) : stack_.load(kind, slots);
  const Operand operand = left.is_immediate() ? stack_.load(kind, slots) : left.operand();
  stack_.drop(2 * slots);
  return {size_of(kind), operand, right};
}

void Templates::push_sign_of_comparison(Opcode opcode) {
  const Register result = stack_.temporary();
  if (opcode == Opcode::kLcmp) {
    const auto [size, left, right] = pop_comparison(kLong);
    compare_three_way(size, result, left, right);
  } else {
    const ValueKind kind = opcode <= Opcode::kFcmpg ? kFloat : kDouble;
    const FloatRegister right = stack_.load_float(kind);
    const FloatRegister left = stack_.load_float(kind, slot_count(kind));
    const int unordered = opcode == Opcode::kFcmpl || opcode == Opcode::kDcmpl ? -1 : 1;
    compare_floats(precision_of(kind), result, left, right, unordered);
    stack_.drop(2 * slot_count(kind));
  }
  stack_.push(kInt, result);
}

Predicate Templates::predicate_of(Opcode branch) {
  constexpr Predicate kPredicates[] = {kEqual,        kNotEqual, kLess,
                                       kGreaterEqual, kGreater,  kLessEqual};
  const Opcode first = branch >= Opcode::kIfnull ? Opcode::kIfnull : Opcode::kIfeq;
  return kPredicates[distance(first, branch) % std::size(kPredicates)];
}

Templates::Comparison Templates::pop_operands_of(Opcode branch) {
  if (info(branch).pops == 1) stack_.push_constant(compared_kind(branch), 0);
  return pop_comparison(compared_kind(branch));
}

void Templates::count_branch(bool is_taken) {
  const int32_t counter =
      is_taken ? offsetof(BranchProfile, taken) : offsetof(BranchProfile, not_taken);
  with_profile([&](Memory record) { increment(k32, record.plus(counter)); });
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
  const Memory top = stack_.home(stack_.depth() == 0 ? 0 : stack_.depth() - 1);
  decrement_and_branch(kLess, k32, counter, add_call(Call::Kind::kTierUp, policy, top, 0).entry);
  resume();
}

void Templates::notify_entry() {
  branch(kAnySet, k8, BROMO_THREAD(traced_events), kTraceCalls, calling(runtime::method_entered));
  resume();
}

void Templates::poll_in_loop() {
  poll(calling(runtime::poll));
  resume();
}

// --- Calls of the runtime

Templates::Call& Templates::add_call(Call::Kind kind, Address function, uint8_t argument_count,
                                     const Source& first, const Source& second) {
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
    store(k32, BROMO_FRAME(position), call.position);
    emit_call(call);
  }
  // The last call's return address must still lie in this code.
  pad();
  calls_.clear();
  unstored_.clear();
  emit_slow_paths();
}

void Templates::emit_call(Call& pending) {
  if (pending.kind == Call::Kind::kNullPointer) return call(template_stubs.throw_null_pointer);
  if (pending.kind == Call::Kind::kOutOfBounds) {
    move(k32, kRecordRegister, pending.first);
    load(k32, kScratch, length_address(pending.second.reg()));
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
    if (pending.result != kNoRegister) move(pending.result_size, pending.result, kScratch);
    jump(pending.resume);
  } else if (pending.kind == Call::Kind::kTierUp) {
    branch_if_zero(k64, kScratch, pending.resume);
    // A loop may start at a handler, whose compiled entry expects its exception here.
    move(k32, kResultRegister, pending.first);
    jump(kScratch);
  }
}

}  // namespace bromo::baseline
