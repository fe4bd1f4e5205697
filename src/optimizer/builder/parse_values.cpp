// The frame, and the instructions that only move or compute values.
#include <bit>

#include "classfile/analysis/stack_shuffle.h"
#include "codegen/sequences/float_remainder.h"
#include "optimizer/builder/parser.h"
#include "runtime/entry_points.h"
#include "target/target_description.h"

namespace bromo::optimizer {
namespace {

// The order of the opcodes in each family of arithmetic.
constexpr Type kNumberTypes[] = {Type::kInt, Type::kLong, Type::kFloat, Type::kDouble};

const Function kDoubleRemainder{"drem", address_of(codegen::remainder_of_doubles), {}};
const Function kThrowDivideByZero{"throw_divide_by_zero", address_of(runtime::throw_divide_by_zero),
                                  kAllEffects};

}  // namespace

// --- The frame

void Parser::push(Node* value) {
  slots_[top_++] = value;
  if (is_wide(value->type)) slots_[top_++] = nullptr;
}

// What is popped stays in its slot, for `state_before`.
Node* Parser::pop() { return slots_[--top_] != nullptr ? slots_[top_] : slots_[--top_]; }

void Parser::set_local(uint32_t local, Node* value) {
  if (is_wide(value->type)) clear_local(local + 1);
  if (is_last_use_[bci_]) return clear_local(local);
  slots_[local] = value;
  held_locals_.add(local);
}

void Parser::clear_local(uint32_t local) {
  slots_[local] = nullptr;
  held_locals_.remove(local);
}

void Parser::for_each_slot(FunctionRef<void(Use&, uint32_t)> visit) {
  held_locals_.for_each([&](uint32_t local) { visit(slots_[local], local); });
  for (uint32_t slot = method_.max_locals; slot < top_; ++slot) visit(slots_[slot], slot);
}

FrameState* Parser::new_state(Bci bci, uint32_t top, Resume resume) {
  const uint32_t local_count = held_locals_.count();
  const std::span<const Use> stack = slots_.first(top).subspan(method_.max_locals);
  const std::span<uint16_t> numbers = graph_.arena.make_array<uint16_t>(local_count);
  const std::span<Use> values =
      graph_.arena.make_array<Use>(local_count + stack.size() + locks_.size());
  size_t next = 0;
  held_locals_.for_each([&](uint32_t local) {
    numbers[next] = static_cast<uint16_t>(local);
    values[next++] = slots_[local];
  });
  std::ranges::copy(locks_, std::ranges::copy(stack, values.begin() + local_count).out);
  return graph_.arena.make<FrameState>(
      FrameState{.method = &method_,
                 .caller = caller_state_,
                 .bci = static_cast<uint16_t>(bci),
                 .stack_depth = static_cast<uint16_t>(stack.size()),
                 .resume = resume,
                 .local_numbers = numbers.data(),
                 .slots = values.first(local_count + stack.size()),
                 .locks = values.last(locks_.size())});
}

FrameState* Parser::state_before() {
  if (state_before_ == nullptr) state_before_ = new_state(bci_, top_before_, Resume::kReexecute);
  return state_before_;
}

void Parser::guard(Test test, DeoptReason deopt_reason) {
  ir_.guard(test, deopt_reason, [&] { return state_before(); });
}

Node* Parser::call_leaf(const Function& function, Type type,
                        std::initializer_list<Node*> arguments) {
  Node* call = graph_.new_node(Op::kCallLeaf, type, arguments);
  call->function = &function;
  return ir_.emit(call);
}

// --- Instructions

void Parser::parse_instruction(Instruction instruction) {
  using enum Opcode;
  bci_ = instruction.bci();
  top_before_ = top_;
  state_before_ = state_in_call_ = nullptr;

  const Opcode opcode = instruction.opcode();
  if (is_local_load(opcode)) {
    Node* value = slots_[instruction.local_index()];
    if (is_last_use_[bci_]) clear_local(instruction.local_index());
    return push(value);
  }
  if (is_local_store(opcode)) return set_local(instruction.local_index(), pop());
  if (is_invoke(opcode)) return parse_invoke(instruction);
  if (is_field_access(opcode)) return parse_field_access(instruction);
  if (is_return(opcode)) return parse_return();
  if (is_between(opcode, kAconstNull, kLdc2W)) return parse_constant(instruction);
  if (is_array_load(opcode)) return parse_array_load(instruction.value_kind());
  if (is_array_store(opcode)) return parse_array_store(instruction.value_kind());
  if (is_stack_shuffle(opcode)) {
    top_ = static_cast<uint32_t>(classfile::shuffle_stack(opcode, slots_.data() + top_) -
                                 slots_.data());
    return;
  }
  if (is_branch(opcode) && falls_through(opcode)) return parse_conditional_branch(instruction);

  switch (opcode) {
    case kNop: return;
    case kIinc:
      return set_local(instruction.local_index(),
                       ir_.binary_constant(Op::kAdd, slots_[instruction.local_index()],
                                           instruction.increment()));
    case kGoto:
    case kGotoW: return jump_or_return(instruction.branch_target());
    case kTableswitch:
    case kLookupswitch: return parse_switch(instruction);
    case kCheckcast:
    case kInstanceof: return parse_type_test(instruction);
    case kNew:
    case kNewarray:
    case kAnewarray:
    case kMultianewarray: return parse_allocation(instruction);
    case kArraylength: return push(ir_.length_of(pop_not_null()));
    case kAthrow: return parse_throw();
    case kMonitorenter: return enter_monitor(pop_not_null(), instruction.next_bci());
    case kMonitorexit:
      ir_.emit(graph_.new_node(Op::kMonitorExit, Type::kVoid, {pop()}));
      return locks_.pop_back();
    default: return push(parse_arithmetic(opcode));
  }
}

void Parser::parse_constant(Instruction instruction) {
  using enum Opcode;
  const Opcode opcode = instruction.opcode();
  if (opcode == kAconstNull) return push(graph_.null());
  if (opcode <= kIconst5 || opcode == kBipush || opcode == kSipush) {
    return push(graph_.int_constant(instruction.int_constant()));
  }
  std::optional<JavaValue> value;
  if (opcode <= kLconst1) {
    value = int64_t{raw(opcode) - raw(kLconst0)};
  } else if (opcode <= kFconst2) {
    value = static_cast<float>(raw(opcode) - raw(kFconst0));
  } else if (opcode <= kDconst1) {
    value = static_cast<double>(raw(opcode) - raw(kDconst0));
  } else {
    value = compilation.view.load_constant(method_, instruction.pool_index());
  }
  if (!value) return deoptimize(DeoptReason::kUnresolved);
  push(value->kind() == ValueKind::kReference
           ? compilation.constants.node_of(value->as_handle().peek())
           : graph_.constant(type_of(value->kind()), value->as_long()));
}

// A remainder is exact, so doubles serve for floats too. Of magnitudes, the rounded quotient is
// never too small; so if what it leaves is not negative, it is the true one.
Node* Parser::parse_float_remainder(Node* left, Node* right) {
  const Type type = left->type;
  left = ir_.convert(Type::kDouble, left);
  right = ir_.convert(Type::kDouble, right);
  const auto by_library = [&] { return call_leaf(kDoubleRemainder, Type::kDouble, {left, right}); };
  if (!target_description().has_fused_multiply_add) return ir_.convert(type, by_library());

  const auto constant = [&](double value) {
    return graph_.constant(Type::kDouble, std::bit_cast<int64_t>(value));
  };
  const auto bits_of = [&](Node* value) { return ir_.unary(Op::kBitCast, Type::kLong, value); };
  Node* dividend = ir_.unary(Op::kAbs, Type::kDouble, left);
  Node* divisor = ir_.unary(Op::kAbs, Type::kDouble, right);
  Node* quotient =
      graph_.new_node(Op::kRound, Type::kDouble, {ir_.binary(Op::kDiv, dividend, divisor)});
  quotient->number = raw(Rounding::kDown);
  quotient = ir_.emit(quotient);
  Node* rest = ir_.emit(graph_.new_node(
      Op::kFma, Type::kDouble, {quotient, ir_.unary(Op::kNeg, Type::kDouble, divisor), dividend}));

  ArenaVector<Exit> others{graph_.arena};
  ir_.divert_unless({Condition::kLess, quotient, constant(0x1p52)}, 0.99F, others);
  ir_.divert_unless({Condition::kGreaterEqual, rest, constant(0)}, 0.99F, others);
  Node* sign = ir_.binary_constant(Op::kAnd, bits_of(left), INT64_MIN);
  Node* quick = ir_.unary(Op::kBitCast, Type::kDouble, ir_.binary(Op::kOr, bits_of(rest), sign));
  return ir_.convert(type, ir_.join_with_others(quick, others, by_library));
}

Node* Parser::parse_division(Op op, Node* left, Node* right) {
  if (is_integral(left->type)) {
    check({Condition::kNotEqual, right, graph_.constant(right->type, 0)},
          DeoptReason::kDivideByZero, kThrowDivideByZero);
  } else if (op == Op::kRem) {
    return parse_float_remainder(left, right);
  }
  return ir_.is_live() ? ir_.binary(op, left, right) : left;
}

Node* Parser::parse_arithmetic(Opcode opcode) {
  using enum Opcode;
  Node* right = pop();
  const auto after = [&](Opcode first) { return raw(opcode) - raw(first); };
  if (is_between(opcode, kIneg, kDneg)) return ir_.unary(Op::kNeg, right->type, right);
  if (is_between(opcode, kI2l, kD2f)) {
    // Each type converts to the three others, in order.
    const int other = after(kI2l) % 3;
    return ir_.convert(kNumberTypes[other + (other >= after(kI2l) / 3 ? 1 : 0)], right);
  }
  if (is_between(opcode, kI2b, kI2s)) {
    constexpr ValueKind kKinds[] = {ValueKind::kByte, ValueKind::kChar, ValueKind::kShort};
    return ir_.narrow(kKinds[after(kI2b)], right);
  }

  Node* left = pop();
  if (is_between(opcode, kIadd, kDmul)) {
    constexpr Op kOps[] = {Op::kAdd, Op::kSub, Op::kMul};
    return ir_.binary(kOps[after(kIadd) / 4], left, right);
  }
  if (is_between(opcode, kIdiv, kDrem))
    return parse_division(opcode < kIrem ? Op::kDiv : Op::kRem, left, right);
  if (is_between(opcode, kIshl, kLxor)) {
    constexpr Op kOps[] = {Op::kShl, Op::kShr, Op::kUshr, Op::kAnd, Op::kOr, Op::kXor};
    return ir_.binary(kOps[after(kIshl) / 2], left, right);
  }
  BROMO_CHECK(is_between(opcode, kLcmp, kDcmpg));
  Node* compare = graph_.new_node(Op::kCompare, Type::kInt, {left, right});
  compare->bits = opcode == kFcmpl || opcode == kDcmpl ? -1 : 1;
  return ir_.emit(compare);
}

}  // namespace bromo::optimizer
