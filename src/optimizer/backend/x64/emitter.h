// Writes the machine code of an allocated function. The emit*.cpp files implement it.
//
// The code has four parts: the blocks, the slow paths, the exits to deoptimization, and data.
#pragma once

#include <vector>

#include "optimizer/backend/block_order.h"
#include "optimizer/backend/frame_layout.h"
#include "optimizer/backend/parallel_move.h"
#include "optimizer/backend/site_table.h"
#include "optimizer/backend/x64/instruction.h"
#include "target/x64/cpu_features.h"

namespace bromo::optimizer::machine {

// `generate_code` for a processor that has only these features.
GeneratedCode generate_code(Graph& graph, const x64::CpuFeatures& cpu);

class Emitter {
 public:
  Emitter(Lowering& lowering, const x64::CpuFeatures& cpu, codegen::JavaMasm& masm,
          GeneratedCode& code);

  void run();

 private:
  using XmmRegister = x64::XmmRegister;

  // What follows when an instruction's inline sequence has given up.
  struct SlowPath {
    const Instruction* instruction;
    Label entry{};
    Label resume{};
  };

  // Where a failed guard or a faulting access goes. A vector loop binds its own.
  struct Exit {
    const Instruction* instruction;
    DeoptReason deopt_reason;
    Label entry{};
  };

  struct SwitchTable {
    std::vector<const lir::Block*> targets;
    Label start{};
  };

  // --- The frame, the blocks and the parts after them

  void measure_frame();
  void emit_prologue();
  void emit_osr_entry();
  std::vector<bool> find_empty_blocks() const;
  void emit_block(const lir::Block& block);
  void emit_instruction(const Instruction& instruction);
  void emit_exits();
  void emit_deoptimization(const Instruction& instruction, DeoptReason deopt_reason);
  void emit_data();
  Label& label_of(const lir::Block& block);
  bool is_next(const lir::Block& block) const;
  uint32_t exit_for(const Instruction& instruction, DeoptReason deopt_reason);
  void note_faulting_access(const Instruction& instruction, uint32_t offset);
  void note_faulting_access(const Instruction& instruction) {
    note_faulting_access(instruction, masm_.offset());
  }
  void add_site(const Instruction& instruction);

  // --- Operands and moves

  static Register general(lir::Register number) { return static_cast<Register>(number); }
  static XmmRegister floating(lir::Register number) {
    return static_cast<XmmRegister>(number - lir::kFirstFloatRegister);
  }
  static Register result(const Instruction& instruction) {
    return general(instruction.result_location);
  }
  static XmmRegister float_result(const Instruction& instruction) {
    return floating(instruction.result_location);
  }
  static const lir::Operand& operand_of(const Instruction& instruction, int input) {
    return instruction.operands[instruction.inputs[input].number];
  }
  static Register reg(const Instruction& instruction, int input) {
    return general(operand_of(instruction, input).location);
  }
  static XmmRegister float_reg(const Instruction& instruction, int input) {
    return floating(operand_of(instruction, input).location);
  }
  static Memory slot_address(uint32_t slot);
  lir::Place place_of(const lir::Operand& operand) const;
  Memory home_of(lir::Value value);
  // These three may emit the first half of an address.
  Memory address(const Instruction& instruction, Register temp = kScratch);
  Operand operand(const Instruction& instruction, int input);
  x64::XmmOperand float_operand(const Instruction& instruction, int input);
  // These may change the flags.
  void move_input(lir::Register to, const Instruction& instruction, int input);
  void move_input(Register to, const Instruction& instruction, int input) {
    move_input(number_of(to), instruction, input);
  }
  void transfer(const lir::Transfer& transfer);
  void transfer_constant(lir::Value value, lir::Place to);
  lir::Transfer transfer_for(const lir::Move& move) const;
  void store_definition(lir::Value value, lir::Register location);
  void resolve_moves();

  // --- Arithmetic

  void emit_arithmetic(const Instruction& instruction);
  void emit_alu(const Instruction& instruction);
  bool try_add_with_lea(const Instruction& instruction);
  int move_either_input(const Instruction& instruction);
  void emit_multiply(const Instruction& instruction);
  void emit_divide(const Instruction& instruction);
  void emit_shift(const Instruction& instruction);
  void emit_zero_count(const Instruction& instruction);
  void emit_select(const Instruction& instruction);
  void emit_set_if(const Instruction& instruction);
  void emit_float_arithmetic(const Instruction& instruction);
  void emit_tied_extremum(const Instruction& instruction, Label& resume);
  void emit_float_op(const Instruction& instruction);

  // --- Memory

  void emit_memory_access(const Instruction& instruction);
  void emit_load(const Instruction& instruction);
  void emit_store(const Instruction& instruction);
  void emit_atomic(const Instruction& instruction);

  // --- Tests and control

  void emit_control(const Instruction& instruction);
  static bool sets_plain_flags(const Instruction& instruction);
  void set_flags(const Instruction& instruction);
  // `flags` is the instruction's own, or their negation.
  void jump_if(const Instruction& instruction, Flags flags, Label& target);
  void jump_by_class(const Instruction& instruction, bool if_passes, Label& target);
  Memory class_member(Register temp, Register object, size_t offset);
  void jump_to(const lir::Block& block);
  void emit_branch(const Instruction& instruction);
  void emit_return(const Instruction& instruction);

  class SwitchEmitter;
  void emit_switch(const Instruction& instruction);

  // --- Calls

  void emit_inline_sequence(const Instruction& instruction);
  void emit_slow_path(SlowPath& path);
  void derive_addresses_again(const Instruction& poll);
  void emit_call(const Instruction& instruction);
  void emit_call_sampler();
  void pass_arguments(const Instruction& instruction);
  void emit_runtime_call(const Instruction& instruction);
  void emit_leaf_call(const Instruction& instruction);
  void take_result(const Instruction& instruction, Register from);
  uint32_t argument_slots(const Instruction& call) const;

  const Graph& graph_;
  lir::Function& function_;
  const x64::CpuFeatures& cpu_;
  codegen::JavaMasm& masm_;
  x64::Assembler& assembler_;
  GeneratedCode& code_;
  SiteTable sites_;

  bool has_frame_ = false;
  FrameLayout frame_;
  lir::Layout layout_;
  const lir::Block* block_ = nullptr;
  const lir::Block* next_block_ = nullptr;
  std::vector<Label> labels_;
  lir::ParallelMove moves_{0, 0};

  std::vector<SlowPath> slow_paths_;
  std::vector<Exit*> exits_;
  std::vector<std::pair<uint32_t, const lir::Block*>> landing_pads_;  // By index of the site.
  std::vector<SwitchTable> switch_tables_;
  std::vector<int64_t> literals_;
  lir::ValueMap<uint32_t> literal_numbers_;  // From 1.
  Label literals_start_;
  Label call_sampler_;
};

}  // namespace bromo::optimizer::machine
