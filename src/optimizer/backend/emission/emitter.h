// Writes the machine code of an allocated function. The emit_*.cpp files do so over the portable
// macro assembler; each instruction set derives a class for its arithmetic and its comparisons.
//
// The code has four parts: the blocks, the slow paths, the exits to deoptimization, and data. The
// first two may come in two versions: see barrier_versions.h.
#pragma once

#include <memory>
#include <vector>

#include "optimizer/backend/emission/barrier_versions.h"
#include "optimizer/backend/emission/site_table.h"
#include "optimizer/backend/lir/block_order.h"
#include "optimizer/backend/lir/frame_layout.h"
#include "optimizer/backend/lir/parallel_move.h"
#include "optimizer/backend/selection/instruction.h"

namespace bromo::optimizer::machine {

class CodeEmitter : Immovable {
 public:
  // Each instruction set defines it.
  static std::unique_ptr<CodeEmitter> make(Lowering& lowering, codegen::JavaMasm& masm,
                                           GeneratedCode& code);
  virtual ~CodeEmitter() = default;

  void run(Tier tier);

 protected:
  // What follows when an instruction's inline sequence has given up.
  struct SlowPath {
    const Instruction* instruction;
    Label entry{};
    Label resume{};
  };

  CodeEmitter(Lowering& lowering, codegen::JavaMasm& masm, GeneratedCode& code);

  // --- The instruction set's part

  virtual void emit_arithmetic(const Instruction& instruction) = 0;
  virtual void emit_vector(const Instruction& instruction) = 0;
  // For a slow path that `emit_arithmetic` has added, if it adds any. It ends with a jump to
  // `resume`.
  virtual void emit_arithmetic_slow_path(const Instruction& /*instruction*/, Label& /*resume*/) {
    BROMO_UNREACHABLE();
  }
  // For a test that is not of a class: jumps if whether it holds equals `if_holds`.
  virtual void jump_on_comparison(const Instruction& instruction, bool if_holds, Label& target) = 0;
  // For a kSelect or a kSetIf. False, with nothing emitted, if its test needs a jump.
  virtual bool try_select_without_jump(const Instruction& instruction) = 0;
  // False, with nothing emitted, if the constant is better loaded. It keeps the scratch registers.
  virtual bool try_make_float(Precision /*precision*/, FloatRegister /*to*/, int64_t /*bits*/) {
    return false;
  }
  // For neighbours with no move between them. False, with nothing emitted, unless one machine
  // instruction does both.
  virtual bool try_emit_pair(const Instruction& /*first*/, const Instruction& /*second*/) {
    return false;
  }

  // --- Operands

  static Register result(const Instruction& instruction) {
    return lir::as_general(instruction.result_location);
  }
  static FloatRegister float_result(const Instruction& instruction) {
    return lir::as_floating(instruction.result_location);
  }
  static Register reg(const Instruction& instruction, int input) {
    return lir::as_general(instruction.operand_of(input).location);
  }
  static FloatRegister float_reg(const Instruction& instruction, int input) {
    return lir::as_floating(instruction.operand_of(input).location);
  }
  // These four may emit the first half of an address.
  Memory address(const Instruction& instruction, Register temp = kScratch);
  Operand operand(const Instruction& instruction, int input);
  FloatOperand float_operand(const Instruction& instruction, int input);
  Source source(const Instruction& instruction, int input);
  void move_input(lir::Register to, const Instruction& instruction, int input);
  void move_input(Register to, const Instruction& instruction, int input) {
    move_input(lir::register_of(to), instruction, input);
  }

  // The reference is valid until the next call.
  SlowPath& add_slow_path(const Instruction& instruction) {
    return slow_paths_.emplace_back(SlowPath{&instruction});
  }
  // If the instruction relies on a fault, the machine instruction at `offset` is the one to have
  // it.
  void note_faulting_access(const Instruction& instruction, uint32_t offset);

  codegen::JavaMasm& masm_;

 private:
  // Where a failed guard or a faulting access goes.
  struct DeoptExit {
    const Instruction* instruction;
    DeoptReason reason;
    Label entry{};
  };

  // The signal handler continues a thread that faults at `offset` at `target`.
  struct FaultingAccess {
    uint32_t offset;
    const Label* target;
  };

  struct LandingPad {
    size_t site;  // An index into GeneratedCode::sites.
    const lir::Block* block;
  };

  struct SwitchTable {
    std::vector<Label*> targets;
    Label start{};
  };

  // --- The frame, the blocks and the parts after them

  void measure_frame();
  void emit_prologue();
  void emit_osr_entry();
  std::vector<bool> find_empty_blocks() const;
  void emit_version(Version version);
  void emit_block(const lir::Block& block);
  void emit_instruction(const Instruction& instruction);
  void emit_exits();
  void emit_deoptimization(const Instruction& instruction, DeoptReason reason);
  void emit_data();
  Label& label_of(const lir::Block& block, Version version);
  Label& label_of(const lir::Block& block) { return label_of(block, version_); }
  bool is_next(const lir::Block& block) const;
  Label& exit_for(const Instruction& instruction, DeoptReason reason);
  void add_site(const Instruction& instruction);

  // --- Moves

  Memory frame_end() const {
    return Memory{kFramePointer, FrameLayout::offset_of_slot(frame_.slot_count())};
  }
  // While the stack pointer is at the frame's end.
  Memory slot_address(uint32_t slot) const;
  lir::Storage storage_of(const lir::Operand& operand) const;
  Memory home_of(lir::Value value);
  void transfer(const lir::Transfer& transfer);
  void transfer_constant(lir::Value value, lir::Storage to);
  lir::Transfer transfer_for(const lir::Move& move) const;
  void store_definition(lir::Value value, lir::Register location);
  void resolve_moves();
  void emit_bit_cast(const Instruction& instruction);

  // --- Vectors

  void reserve_vector_area();
  void find_blocks_after_wide_vectors();
  bool has_wide_vectors(const lir::Block& block) const;
  // Before a call or a return. No vector is live in a register.
  void drop_wide_vectors();
  codegen::LiveVectors live_vectors(const Instruction& instruction) const;
  // Before a call of a stub.
  void save_vectors(const Instruction& instruction);
  void transfer_vector(const lir::Transfer& transfer);
  Memory vector_literal(lir::Value value);
  void emit_vector_literals();

  // --- Memory

  void emit_load(const Instruction& instruction);
  void emit_load_reference(const Instruction& instruction);
  void emit_store(const Instruction& instruction);
  void emit_atomic(const Instruction& instruction);
  void emit_reference_atomic(const Instruction& instruction, Memory field);

  // --- Tests and control

  // Jumps if whether the instruction's test holds equals `if_holds`.
  void jump_on_test(const Instruction& instruction, bool if_holds, Label& target);
  void jump_on_class(const Instruction& instruction, bool if_holds, Label& target);
  Memory class_member(Register temp, Register object, size_t offset);
  void jump_to(const lir::Block& block);
  void emit_select(const Instruction& instruction);
  void emit_jump();
  void emit_branch(const Instruction& instruction);
  void emit_return(const Instruction& instruction);

  class SwitchEmitter;
  void emit_switch(const Instruction& instruction);

  // --- Sequences that fall back on the runtime

  void emit_inline_sequence(const Instruction& instruction);
  void emit_slow_path(SlowPath& path);
  void derive_addresses_again(const Instruction& poll);

  // --- Calls

  void emit_bound_call(Method& callee);
  void emit_call(const Instruction& instruction);
  void select_method(const Instruction& call);
  void emit_call_sampler();
  void pass_arguments(const Instruction& instruction);
  void pass_c_arguments(const Instruction& instruction);
  void emit_runtime_call(const Instruction& instruction);
  void emit_leaf_call(const Instruction& instruction);
  void take_result(const Instruction& instruction, Register from);
  static uint32_t argument_slots(const Instruction& call);

  const Lowering& lowering_;
  const Graph& graph_;
  lir::Function& function_;
  GeneratedCode& code_;
  SiteTable sites_;
  Tier tier_ = Tier::kStandard;
  std::optional<BarrierVersions> versions_;  // Only if there are two.
  Version version_ = Version::kArmed;

  bool has_frame_ = false;
  FrameLayout frame_;
  lir::Layout layout_;
  const lir::Block* block_ = nullptr;
  const lir::Block* next_block_ = nullptr;
  std::vector<std::array<Label, 2>> labels_;  // By block, and then by version.
  lir::ParallelMove moves_{0, lir::kNoRegister};

  std::vector<SlowPath> slow_paths_;
  std::vector<DeoptExit*> exits_;
  // The exits in the order of their uses. The second version repeats the first one's.
  std::vector<DeoptExit*> exit_uses_;
  size_t repeated_exit_uses_ = 0;
  std::vector<FaultingAccess> faulting_accesses_;
  std::vector<LandingPad> landing_pads_;
  std::vector<SwitchTable> switch_tables_;
  std::vector<int64_t> literals_;
  lir::ValueMap<std::optional<int32_t>> literal_offsets_;
  Label literals_start_;
  Label call_sampler_;

  uint32_t vector_area_slot_ = 0;           // Where vectors are kept during a call of a stub.
  std::vector<bool> follows_wide_vectors_;  // By block: the registers' upper parts may be in use.
  bool holds_spare_vector_ = false;  // The floating scratch register is breaking a cycle of moves.
  std::vector<uint64_t> vector_literals_;
  Label vector_literals_start_;
};

}  // namespace bromo::optimizer::machine
