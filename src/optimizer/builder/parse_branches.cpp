// Branches, switches and returns. A way out that the profile has never seen becomes a guard.
#include <tsl/robin_map.h>

#include "optimizer/builder/parser.h"

namespace bromo::optimizer {
namespace {

using classfile::Opcode;

Condition condition_of(Opcode opcode) {
  using enum Opcode;
  // clang-format off
  switch (opcode) {
    case kIfeq: case kIfIcmpeq: case kIfAcmpeq: case kIfnull: return Condition::kEqual;
    case kIflt: case kIfIcmplt: return Condition::kLess;
    case kIfge: case kIfIcmpge: return Condition::kGreaterEqual;
    case kIfgt: case kIfIcmpgt: return Condition::kGreater;
    case kIfle: case kIfIcmple: return Condition::kLessEqual;
    default: return Condition::kNotEqual;
  }
  // clang-format on
}

// An int for which `int condition 0` holds.
int int_for(Condition condition) {
  if (condition == Condition::kLess) return -1;
  return condition == Condition::kNotEqual || condition == Condition::kGreater ? 1 : 0;
}

// A profile of few executions says little, but a way that throws and has not been taken is rare.
// Otherwise a check that has hardly run would make its loop look short.
float with_rare_throws(const MethodAnalysis& analysis, classfile::Instruction branch,
                       float probability) {
  constexpr float kRare = 0.0001F;
  const auto is_unseen_throw = [&](bool is_taken) {
    const Bci target = is_taken ? branch.branch_target() : branch.next_bci();
    return analysis.profiles.branch_count(branch.bci(), is_taken).count == 0 &&
           analysis.instruction_at(analysis.flow.block_at(target).last).opcode() == Opcode::kAthrow;
  };
  if (is_unseen_throw(true)) return std::min(probability, kRare);
  return is_unseen_throw(false) ? std::max(probability, 1 - kRare) : probability;
}

// A target of a switch.
struct Arm {
  Bci target;
  uint64_t count = 0;
  uint32_t successor = 0;
  ContextCounts* record = nullptr;
};

// Replaces the arms' counts by those of their context, if they can be trusted. Returns their sum.
uint64_t count_in_context(const ActivationProfile& profile, Bci bci, std::span<Arm* const> arms,
                          uint64_t shared_total) {
  const auto count_of = [](const Arm* arm) -> uint64_t {
    return arm->record == nullptr ? 0 : load_relaxed(arm->record->ways[0]);
  };
  uint64_t total = 0;
  for (Arm* arm : arms) {
    arm->record = profile.switch_arm(bci, arm->target);
    total += count_of(arm);
  }
  if (!ActivationProfile::trusts(total)) return shared_total;
  for (Arm* arm : arms) arm->count = count_of(arm);
  return total;
}

}  // namespace

// A state in which the branch runs again and has that outcome. Any operands that give the outcome
// will do, so they are constants, which need not be computed or kept.
FrameState* Parser::state_for_outcome(Test operands, bool outcome) {
  FrameState* state = frame_.new_state(bci(), stack_depth_before_, Resume::kReexecute);
  if (operands.left->type == Type::kInt) {
    const std::span<Use> slots = state->slots.last(stack_depth_before_ - frame_.stack_depth());
    slots.back() = graph_.int_constant(0);
    slots.front() = graph_.int_constant(int_for((outcome ? operands : !operands).condition));
  }
  return state;
}

void Parser::parse_conditional_branch(Instruction instruction) {
  const Opcode opcode = instruction.opcode();
  Node* right = nullptr;
  if (info(opcode).pops == 2) {
    right = frame_.pop();
  } else {
    right = opcode == Opcode::kIfnull || opcode == Opcode::kIfnonnull ? graph_.null()
                                                                      : graph_.int_constant(0);
  }
  const Test operands{condition_of(opcode), frame_.pop(), right};
  const Test test = ir_.canonical(operands);
  const auto target = [&](bool is_taken) {
    return is_taken ? instruction.branch_target() : instruction.next_bci();
  };

  // What is certain here counts for more than a profile that all callers share.
  if (const auto outcome = ir_.decide(test); outcome && !is_repeated_branch_)
    return jump_or_return(target(*outcome));

  const ActivationProfile::Branch seen = profile_.branch(bci());
  // A loop that has not ended yet keeps its bound, or it would not be a counted loop.
  const auto is_bound = [&](bool way) {
    return is_signed_order(test.condition) && is_integral(test.left->type) &&
           blocks_.is_loop_test(target(way), target(!way));
  };
  if (const std::optional<bool> way = seen.unreached_way; way && !is_bound(*way)) {
    ir_.guard(*way ? !test : test, DeoptReason::kUnreached,
              [&] { return state_for_outcome(operands, *way); });
    return jump_or_return(target(!*way));
  }
  const Fork fork = ir_.fork(test, with_rare_throws(analysis_, instruction, seen.probability));
  for (const bool way : {true, false}) {
    ir_.continue_in(way ? fork.if_true : fork.if_false);
    profile_.count(seen.record, way ? 1 : 0);
    blocks_.go_to(target(way));
  }
}

void Parser::parse_switch(Instruction instruction) {
  const classfile::Switch table = instruction.as_switch();
  Node* key = frame_.pop();
  const Facts range = ir_.facts_of(key);
  const std::span<const uint32_t> counts = analysis_.profiles.switch_counts(instruction);

  // The first arm is the default's.
  ArenaVector<Arm> arms{graph_.arena};
  tsl::robin_map<Bci, uint32_t> arm_by_target;
  uint64_t total = 0;
  const auto add_to_arm = [&](Bci target, uint32_t counter) {
    const auto [entry, is_new] = arm_by_target.try_emplace(target, arms.size());
    if (is_new) arms.push_back({target});
    const uint32_t arm = entry->second;
    const uint32_t count = counts.empty() ? 0 : load_relaxed(counts[counter]);
    arms[arm].count += count;
    total += count;
    return arm;
  };
  add_to_arm(table.default_target(), 0);
  ArenaVector<std::pair<int32_t, uint32_t>> arm_by_key{graph_.arena};
  for (uint32_t i = 0; i < table.case_count(); ++i) {
    const auto [value, target] = table.case_at(i);
    if (value >= range.min && value <= range.max)
      arm_by_key.emplace_back(value, add_to_arm(target, i + 1));
  }
  if (range.min == range.max || arms.size() == 1) return blocks_.go_to(arms.back().target);

  // All the arms that were never reached share one successor.
  const auto is_unreached = [&](const Arm& arm) {
    return analysis_.profiles.is_unreached(bci(), {arm.count, total});
  };
  ArenaVector<Arm*> successors{graph_.arena};
  const Arm* unreached = nullptr;
  for (Arm& arm : arms) {
    const bool is_shared = is_unreached(arm);
    if (is_shared && unreached != nullptr) {
      arm.successor = unreached->successor;
      continue;
    }
    if (is_shared) unreached = &arm;
    arm.successor = static_cast<uint32_t>(successors.size());
    successors.push_back(&arm);
  }
  ArenaVector<SwitchCase> cases{graph_.arena};
  for (const auto& [value, arm] : arm_by_key) {
    if (arms[arm].successor != 0) cases.push_back({value, arms[arm].successor});
  }

  total = count_in_context(profile_, bci(), successors, total);
  Node* node = graph_.new_node(Op::kSwitch, Type::kVoid, {key});
  node->cases = cases;
  Block* from = ir_.terminate(node);
  // Facts are learned from a successor's cases, so all must exist before any is entered.
  for (const Arm* arm : successors) {
    ir_.add_edge(from,
                 (static_cast<float>(arm->count) + 0.1F) /
                     (static_cast<float>(total) + 0.1F * static_cast<float>(successors.size())));
  }
  for (const Arm* arm : successors) {
    ir_.enter(from->successors[arm->successor]);
    if (arm == unreached) {
      deoptimize(DeoptReason::kUnreached);
    } else {
      profile_.count(arm->record, 0);
      blocks_.go_to(arm->target);
    }
  }
}

// Returning at once keeps apart the results of `a ? b : c`, on which the caller may branch.
void Parser::jump_or_return(Bci target) {
  if (caller_ != nullptr && frame_.locks.empty() &&
      is_return(analysis_.instruction_at(target).opcode())) {
    return parse_return();
  }
  blocks_.go_to(target);
}

void Parser::parse_return() {
  const ValueKind kind = method_.result_kind;
  Node* result = kind == ValueKind::kVoid ? nullptr : ir_.narrow(kind, frame_.pop());
  if (caller_ == nullptr && result != nullptr) prepare_escape({&result, 1});
  if (writes_final_field_) {
    Node* fence = graph_.new_publication_fence();
    if (constructed_ != nullptr) graph_.add_input(fence, constructed_);
    ir_.emit(fence);
  }
  if (method_.is_synchronized()) exit_method_monitor();
  if (caller_ != nullptr) return caller_->return_from_call(result);
  ir_.terminate(result == nullptr ? graph_.new_node(Op::kReturn, Type::kVoid)
                                  : graph_.new_node(Op::kReturn, Type::kVoid, {result}));
}

}  // namespace bromo::optimizer
