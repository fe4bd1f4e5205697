// Checks an allocation by abstract interpretation: each register and slot is known to hold one
// value, or nothing usable. A safepoint spoils every reference that its map would leave out.
#include <algorithm>
#include <cstdio>
#include <vector>

#include "optimizer/backend/allocation/register_allocator.h"

namespace bromo::optimizer::lir {
namespace {

std::string text_of(const Function& function, Value value, Register location) {
  return location == kHome ? format(" v{}@s{}", raw(value), function[value].slot)
                           : format(" v{}@r{}", raw(value), raw(location));
}

std::string text_of(const Function& function, const Block& block) {
  const auto move_text = [&](const Move& move) {
    return format("    move{} <-{}\n", text_of(function, move.target, move.to),
                  text_of(function, move.source, move.from));
  };
  std::string text = format("block {}:", block.index);
  for (const Phi& phi : block.phis)
    text += phi.is_live ? text_of(function, phi.result, phi.location) : "";
  text += "\n";
  for (uint32_t i = 0; i < block.instructions.size(); ++i) {
    const Instruction& instruction = *block.instructions[i];
    for (const Move& move : block.moves) text += move.before == i ? move_text(move) : "";
    text += format("  {}{}:{} <-", i, instruction.is_call() ? " call" : "",
                   text_of(function, instruction.result, instruction.result_location));
    for (const Operand& operand : instruction.operands)
      text += text_of(function, operand.value, operand.location);
    text += "\n";
  }
  for (const Move& move : block.exit_moves) text += move_text(move);
  for (const Block* successor : block.successors)
    text += format("  to block {}\n", successor->index);
  return text;
}

class AllocationChecker {
 public:
  explicit AllocationChecker(const Function& function)
      : function_{function}, entries_(function.blocks.size()), is_stale_(function.blocks.size()) {}

  void run() {
    entries_.front().resize(kRegisterCount + function_.slot_count + 1);
    is_stale_.front() = true;
    while (std::find(is_stale_.begin(), is_stale_.end(), true) != is_stale_.end()) {
      for (const Block* block : function_.blocks) {
        if (is_stale_[block->index]) simulate(*block);
      }
    }
  }

 private:
  // Registers, then slots.
  using Contents = std::vector<Value>;

  size_t place_of(Value value, Register location) const {
    if (location != kHome) return raw(location);
    if (function_[value].slot == 0) fail(value, "has no slot");
    return kRegisterCount + function_[value].slot;
  }

  [[noreturn]] void fail(Value value, const char* problem) const {
    for (const Block* block : function_.blocks)
      std::fputs(text_of(function_, *block).c_str(), stderr);
    fatal("register allocation: value {} {}, in block {} at instruction {}", raw(value), problem,
          block_->index, index_);
  }

  void expect(Value value, Register location) const {
    if (location == kHome && function_[value].is_constant()) return;
    if (contents_[place_of(value, location)] != value) fail(value, "is not where it is expected");
  }

  void define(Value value, Register location) {
    contents_[place_of(value, location)] = value;
    if (function_[value].is_stored_at_definition) contents_[place_of(value, kHome)] = value;
  }

  void simulate(const Block& block) {
    block_ = &block;
    is_stale_[block.index] = false;
    contents_ = entries_[block.index];
    for (const Phi& phi : block.phis) {
      if (phi.is_live) define(phi.result, phi.location);
    }
    auto move = block.moves.begin();
    for (index_ = 0; index_ < block.instructions.size(); ++index_) {
      for (; move != block.moves.end() && move->before == index_; ++move) {
        expect(move->source, move->from);
        contents_[place_of(move->target, move->to)] = move->target;
      }
      execute(*block.instructions[index_]);
    }
    for (const Block* successor : block.successors) {
      if (!successor->is_landing_pad) cross_edge(block, *successor);
    }
  }

  void cross_edge(const Block& from, const Block& to) {
    for (const Move& each : from.exit_moves) expect(each.source, each.from);
    for (const Phi& phi : to.phis) {
      if (phi.inputs[from.phi_index] == phi.result) continue;
      std::replace(contents_.begin(), contents_.end(), phi.result, Value::kNone);
    }
    for (const Move& each : from.exit_moves)
      contents_[place_of(each.target, each.to)] = each.target;
    for (const Phi& phi : to.phis) {
      if (phi.is_live) expect(phi.result, phi.location);
    }
    flow_into(to, contents_);
  }

  void flow_into(const Block& block, const Contents& contents) {
    Contents& entry = entries_[block.index];
    if (entry.empty()) {
      entry = contents;
      is_stale_[block.index] = true;
    }
    for (size_t i = 0; i < entry.size(); ++i) {
      if (entry[i] == contents[i] || entry[i] == Value::kNone) continue;
      entry[i] = Value::kNone;
      is_stale_[block.index] = true;
    }
  }

  void execute(const Instruction& instruction) {
    for (int i = 0; i < instruction.general_temps + instruction.float_temps; ++i) {
      contents_[raw(instruction.temps[i])] = Value::kNone;
    }
    check_inputs(instruction, false);
    for (const Register reg : RegistersIn{instruction.clobbers}) contents_[raw(reg)] = Value::kNone;
    if (instruction.result != Value::kNone)
      contents_[raw(instruction.result_location)] = Value::kNone;
    if (instruction.is_safepoint) collect_garbage(*instruction.snapshot);
    check_inputs(instruction, true);
    if (instruction.landing_pad != nullptr) {
      Contents unwound = contents_;
      std::fill_n(unwound.begin(), kRegisterCount, Value::kNone);
      flow_into(*instruction.landing_pad, unwound);
    }
    if (instruction.result != Value::kNone) define(instruction.result, instruction.result_location);
  }

  void check_inputs(const Instruction& instruction, bool late) const {
    for (const Operand& operand : instruction.operands) {
      if (operand.policy == Policy::kRegister && operand.location == kHome) {
        fail(operand.value, "needs a register");
      }
      if (operand.is_late || !late) expect(operand.value, operand.location);
    }
    if (instruction.state_is_early == late) return;
    for (const StateValues* state = instruction.state; state != nullptr; state = state->outer) {
      for (const Value value : state->values) {
        expect(value, instruction.snapshot->registers.find(value));
      }
    }
  }

  void collect_garbage(const Snapshot& snapshot) {
    std::vector<bool> is_mapped(contents_.size());
    for (const Register reg : RegistersIn{snapshot.registers.occupied}) {
      expect(snapshot.registers.values[reg], reg);
      is_mapped[raw(reg)] = true;
    }
    for (const Value value : snapshot.live_references) {
      if (!is_at_home(function_[value], snapshot, snapshot.registers.find(value))) continue;
      expect(value, kHome);
      is_mapped[place_of(value, kHome)] = true;
    }
    for (size_t i = 0; i < contents_.size(); ++i) {
      if (!is_mapped[i] && function_[contents_[i]].type == Type::kReference) {
        contents_[i] = Value::kNone;
      }
    }
  }

  const Function& function_;
  std::vector<Contents> entries_;  // Empty until the block is reached.
  std::vector<bool> is_stale_;
  Contents contents_;
  const Block* block_ = nullptr;
  uint32_t index_ = 0;
};

}  // namespace

void check_allocation(const Function& function) { AllocationChecker{function}.run(); }

}  // namespace bromo::optimizer::lir
