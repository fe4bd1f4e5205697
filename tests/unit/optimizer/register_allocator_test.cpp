#include "optimizer/backend/allocation/register_allocator.h"

#include <gtest/gtest.h>

#include <numeric>
#include <random>

#include "optimizer/backend/lir/block_order.h"
#include "optimizer/backend/lir/frame_layout.h"
#include "optimizer/backend/lir/parallel_move.h"

namespace bromo::optimizer::lir {
namespace {

constexpr RegisterMask kFourRegisters = 0b1111;

// Writes structured code, one instruction at a time.
class Allocation : public testing::Test {
 protected:
  Allocation() { start(); }

  void start() {
    function_ = arena_.make<Function>(arena_);
    block_ = &function_->new_block(1);
  }

  Instruction& emit(const std::vector<Value>& inputs, Policy policy = Policy::kRegister) {
    auto* instruction = arena_.make<Instruction>();
    instruction->operands = arena_.make_array<Operand>(inputs.size());
    for (size_t i = 0; i < inputs.size(); ++i) instruction->operands[i] = {inputs[i], policy};
    return *block_->instructions.emplace_back(instruction);
  }

  Value define(const std::vector<Value>& inputs = {}, Type type = Type::kInt32) {
    Instruction& instruction = emit(inputs);
    instruction.reusable_operands = inputs.empty() ? 0 : 1;
    return instruction.result = function_->new_value({type});
  }

  Instruction& call(const std::vector<Value>& arguments = {}) {
    Instruction& instruction = emit(arguments, Policy::kAnywhere);
    instruction.clobbers = kAllRegisters;
    instruction.is_safepoint = true;
    instruction.state = arena_.make<StateValues>();
    return instruction;
  }

  static Block& link(Block& from, Block& to) {
    from.phi_index = static_cast<uint32_t>(to.predecessors.size());
    from.successors.push_back(&to);
    to.predecessors.push_back(&from);
    return to;
  }

  Block& successor(Block& from, float frequency) {
    return link(from, function_->new_block(frequency));
  }

  void jump(Block& to) {
    emit({});
    link(*block_, to);
  }

  Value phi(Block& block, Value first, Value second) {
    const std::span<Value> inputs = arena_.make_array<Value>(2, first);
    inputs[1] = second;
    return block.phis.emplace_back(Phi{function_->new_value({(*function_)[first].type}), inputs})
        .result;
  }

  // `variables` pass through either arm, each of which may change them.
  void branch(float chance, std::vector<Value>& variables,
              const std::function<void(std::vector<Value>&, bool)>& arm) {
    emit({});
    Block& fork = *block_;
    Block& join = function_->new_block(fork.frequency);
    std::vector<Value> results[] = {variables, variables};
    for (const bool is_first : {true, false}) {
      block_ = &successor(fork, fork.frequency * (is_first ? chance : 1 - chance));
      arm(results[is_first ? 0 : 1], is_first);
      jump(join);
    }
    for (size_t i = 0; i < variables.size(); ++i) {
      variables[i] =
          results[0][i] == results[1][i] ? results[0][i] : phi(join, results[0][i], results[1][i]);
    }
    block_ = &join;
  }

  void loop(std::vector<Value>& variables, const std::function<void(std::vector<Value>&)>& body) {
    const float outside = block_->frequency;
    Block& header = function_->new_block(100 * outside);
    jump(header);
    for (Value& variable : variables) variable = phi(header, variable, variable);
    block_ = &header;
    emit({});
    block_ = &successor(header, 99 * outside);
    std::vector<Value> next = variables;
    body(next);
    jump(header);
    for (size_t i = 0; i < next.size(); ++i) header.phis[i].inputs[1] = next[i];
    block_ = &successor(header, outside);
  }

  void allocate(const std::vector<Value>& results, RegisterMask registers = kFourRegisters) {
    emit(results, Policy::kAnywhere);
    order_blocks(*function_);
    allocate_registers(*function_, registers);
    check_allocation(*function_);
  }

  // For each run of the function.
  float moves_run() const {
    float total = 0;
    for (const Block* block : function_->blocks) {
      const auto has_effect = [&](const Move& move) {
        return Storage::of((*function_)[move.source], move.from) !=
               Storage::of((*function_)[move.target], move.to);
      };
      total += block->frequency *
               static_cast<float>(std::ranges::count_if(block->moves, has_effect) +
                                  std::ranges::count_if(block->exit_moves, has_effect));
    }
    return total;
  }

  void random_code(std::mt19937& random, std::vector<Value>& variables, int depth) {
    const auto any = [&]() -> Value& { return variables[random() % variables.size()]; };
    for (auto count = random() % 6; count-- > 0;) {
      switch (random() % (depth > 0 ? 7 : 5)) {
        case 0: call({any(), any()}); break;
        case 1: std::swap(any(), any()); break;
        case 2: any() = any(); break;
        case 3:
        case 4: {
          const Value value = define({any(), any()}, Type::kReference);
          Instruction& instruction = *block_->instructions.back();
          instruction.operands[1].is_late = random() % 3 == 0;
          instruction.clobbers = random() % 4 == 0 ? mask_of(Register{1}) : 0;
          any() = value;
          break;
        }
        case 5: loop(variables, [&](auto& inner) { random_code(random, inner, depth - 1); }); break;
        default:
          branch(0.1F, variables,
                 [&](auto& inner, bool) { random_code(random, inner, depth - 1); });
      }
    }
  }

  Arena arena_;
  Function* function_ = nullptr;
  Block* block_ = nullptr;
};

TEST_F(Allocation, ALoopThatFitsHasNoMoves) {
  const Value invariant = define();
  std::vector variables{define(), define()};
  loop(variables, [&](auto& next) {
    next[0] = define({next[0], invariant});
    next[1] = define({next[1], next[0]});
  });
  allocate(variables);
  EXPECT_EQ(moves_run(), 0);
  EXPECT_EQ(function_->slot_count, 0);
}

TEST_F(Allocation, ValuesThatALoopDoesNotUseWaitInMemory) {
  const std::vector idle{define(), define(), define()};
  std::vector variables{define(), define(), define()};
  loop(variables, [&](auto& next) {
    for (Value& value : next) value = define({value, define()});
  });
  variables.insert(variables.end(), idle.begin(), idle.end());
  allocate(variables);
  EXPECT_EQ(function_->slot_count, idle.size());
  EXPECT_LT(moves_run(), 10);
}

TEST_F(Allocation, ARareCallPaysForItsOwnSpills) {
  std::vector variables{define(), define()};
  loop(variables, [&](auto& next) {
    branch(0.001F, next, [&](auto&, bool is_rare) {
      if (is_rare) call();
    });
    next[0] = define({next[0], next[1]});
    next[1] = define({next[1]});
  });
  allocate(variables);
  EXPECT_LT(moves_run(), 1);
  for (const Value value : variables) EXPECT_FALSE((*function_)[value].is_stored_at_definition);
}

TEST_F(Allocation, ASafepointListsOnlyLiveReferences) {
  const Value live = define({}, Type::kReference);
  const Value number = define({define({}, Type::kReference)});
  const Instruction& safepoint = call();
  allocate({live, number});
  ASSERT_EQ(safepoint.snapshot->live_references.size(), 1);
  EXPECT_EQ(safepoint.snapshot->live_references[0], live);
}

TEST_F(Allocation, TheCheckerNoticesAWrongRegister) {
  const Value value = define();
  Instruction& user = emit({value});
  allocate({});
  Register& location = user.operands[0].location;
  location = static_cast<Register>(raw(location) ^ 1);
  EXPECT_DEATH(check_allocation(*function_), "is not where it is expected");
}

// The checker stops the test at the first value that is not where its user expects it.
TEST_F(Allocation, RandomCodeUnderPressureKeepsEveryValue) {
  uint32_t slots = 0;
  for (uint32_t seed = 0; seed < 2000; ++seed) {
    std::mt19937 random{seed};
    start();
    std::vector<Value> variables(2 + seed % 7);
    for (Value& variable : variables) variable = define({}, Type::kReference);
    random_code(random, variables, 3);
    allocate(variables);
    slots += function_->slot_count;
  }
  EXPECT_GT(slots, 2000);
}

// It differs from x86-64 in all that frames and allocation depend on. Its few registers lie apart.
constexpr TargetDescription kMadeUpTarget{
    .allocatable_registers = mask_of(Register{1}) | mask_of(Register{4}) | mask_of(Register{5}) |
                             mask_of(Register{11}) | mask_of(Register{15}) |
                             set_of(FloatRegister{2}) | set_of(FloatRegister{7}) |
                             mask_of(Register{kRegisterCount - 1}),
    .argument_register_count = 2,
    .frame_alignment = 32};

class OnEachTarget : public Allocation, public testing::WithParamInterface<bool> {
 protected:
  // Calls of up to 12 arguments, between which more values are live than any target has registers.
  void allocate_random_code(std::mt19937& random) {
    start();
    std::vector<Value> objects(2 + random() % 16);
    std::vector<Value> numbers(2 + random() % 18);
    for (Value& object : objects) object = define({}, Type::kReference);
    for (Value& number : numbers) number = define({}, Type::kDouble);
    loop(numbers, [&](auto& next) {
      std::vector<Value> changed = objects;
      random_code(random, changed, 2);
      emit(changed, Policy::kAnywhere);
      for (Value& number : next)
        number = define({number, next[random() % next.size()]}, Type::kDouble);
      if (random() % 2 == 0) call(std::vector(random() % 13, next[0]));
    });
    allocate(numbers, target.allocatable_registers);
  }

  void expect_in_own_bank(Value value, Register reg) const {
    if (value == Value::kNone || reg == kHome) return;
    const RegisterMask bank =
        is_floating((*function_)[value].type) ? ~kGeneralRegisters : kGeneralRegisters;
    EXPECT_NE(mask_of(reg) & target.allocatable_registers & bank, 0) << +raw(reg);
  }

  const TargetDescription& target = GetParam() ? kMadeUpTarget : target_description();
};

TEST_P(OnEachTarget, ValuesGetAllOfItsRegistersAndNoOthers) {
  RegisterMask used = 0;
  std::mt19937 random{1};
  for (int round = 0; round < 100; ++round) {
    allocate_random_code(random);
    for (const Block* block : function_->blocks) {
      for (const Move& move : block->moves) expect_in_own_bank(move.target, move.to);
      for (const Phi& phi : block->phis) expect_in_own_bank(phi.result, phi.location);
      for (const Instruction* each : block->instructions) {
        for (const Operand& operand : each->operands)
          expect_in_own_bank(operand.value, operand.location);
        expect_in_own_bank(each->result, each->result_location);
        used |= mask_of(each->result_location);
      }
    }
  }
  EXPECT_EQ(used, target.allocatable_registers);
}

TEST_P(OnEachTarget, AFrameHoldsItsSpillsAndArgumentsWhereACalleeLooks) {
  std::mt19937 random{2};
  for (uint32_t round = 0; round < 100; ++round) {
    allocate_random_code(random);
    const uint32_t most_arguments = round % 13;
    const FrameLayout frame{target, function_->slot_count, most_arguments};
    ASSERT_EQ(frame.bytes() % target.frame_alignment, 0);
    const int32_t callee_fp = -static_cast<int32_t>(frame.bytes() + sizeof(FrameLink));
    uint32_t on_stack = 0;
    for (uint32_t count = 1; count <= most_arguments; ++count) {
      on_stack = 0;
      for (uint32_t argument = 0; argument < count; ++argument) {
        ASSERT_EQ(frame.is_in_register(argument), argument < target.argument_register_count);
        if (frame.is_in_register(argument)) continue;
        const uint32_t slot = frame.outgoing_slot(argument, count);
        EXPECT_GT(slot, function_->slot_count);
        EXPECT_EQ(FrameLayout::offset_of_slot(slot),
                  callee_fp + FrameLayout::offset_of_parameter(argument, count));
        ++on_stack;
      }
    }
    EXPECT_LT(frame.bytes() - (function_->slot_count + on_stack) * kSlotBytes,
              target.frame_alignment);
  }
}

INSTANTIATE_TEST_SUITE_P(RealAndMadeUp, OnEachTarget, testing::Bool());

TEST(ParallelMove, EveryDestinationGetsItsSourcesOldValue) {
  constexpr uint32_t kPlaces = 8;
  constexpr Register kSpare{11};
  const auto place = [](uint32_t i) {
    return i < 5 ? Storage::of_register(static_cast<Register>(i)) : Storage::of_slot(i - 4);
  };
  ParallelMove moves{kPlaces, kSpare};
  std::mt19937 random{1};
  for (int round = 0; round < 2000; ++round) {
    std::vector<uint32_t> contents(kRegisterCount + kPlaces);
    std::iota(contents.begin(), contents.end(), 0);
    std::vector<uint32_t> expected = contents;
    for (uint32_t to = 0; to < kPlaces; ++to) {
      const Storage from = place(random() % kPlaces);
      moves.add({Value::kNone, from, place(to)});
      expected[place(to).number()] = from.number();
    }
    moves.resolve(
        [&](const Transfer& each) { contents[each.to.number()] = contents[each.from.number()]; });
    contents[raw(kSpare)] = raw(kSpare);
    ASSERT_EQ(contents, expected);
  }
}

}  // namespace
}  // namespace bromo::optimizer::lir
