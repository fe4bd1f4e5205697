// The frame, the sequence of blocks, and what follows them.
//
// A function that needs no slot, and in which no thread can stop, builds a frame only on its way to
// deoptimization.
#include "optimizer/backend/emission/emitter.h"

#include <algorithm>

#include "codegen/fast_entries.h"
#include "codegen/leaf_methods.h"
#include "target/code_patching.h"
#include "target/target_description.h"
#include "threads/stubs.h"

namespace bromo::optimizer::machine {
namespace {

bool needs_frame(const Instruction& instruction) {
  return instruction.is_safepoint || instruction.opcode == Opcode::kMonitorExit ||
         instruction.opcode == Opcode::kCallLeaf || instruction.address.fixed_base == kFramePointer;
}

}  // namespace

CodeEmitter::CodeEmitter(Lowering& lowering, codegen::JavaMasm& masm, GeneratedCode& code)
    : masm_{masm},
      lowering_{lowering},
      graph_{lowering.graph()},
      function_{lowering.function()},
      code_{code},
      sites_{lowering, code},
      labels_(function_.blocks.size()),
      literal_offsets_{function_} {}

void CodeEmitter::run(Tier tier) {
  tier_ = tier;
  if (function_.has_vectors) reserve_vector_area();
  if (function_.has_wide_vectors) {
    masm_.expect_wide_vectors();
    find_blocks_after_wide_vectors();
  }
  measure_frame();
  moves_ = lir::ParallelMove{frame_.slot_count(), lir::register_of(kScratch)};
  layout_ = lir::lay_out_blocks(function_, find_empty_blocks());

  emit_prologue();
  if (BarrierVersions::are_worthwhile(function_, tier)) {
    versions_.emplace(function_, masm_);
    sites_.expect_repeated_sites();
    versions_->choose_on_entry(label_of(*layout_.blocks.front().block, Version::kArmed));
    emit_version(Version::kUnarmed);
    code_.armed_offset = masm_.offset();
  }
  emit_version(Version::kArmed);
  emit_call_sampler();
  emit_exits();
  emit_data();
  for (const auto& [offset, target] : faulting_accesses_) {
    code_.jump_table.push_back({offset, target->offset()});
  }
  for (const auto& [site, block] : landing_pads_) {
    code_.sites[site].landing_pad = label_of(*block, Version::kArmed).offset();
  }
}

void CodeEmitter::measure_frame() {
  uint32_t outgoing = 0;
  for (const lir::Block* block : function_.blocks) {
    for (const lir::Instruction* each : block->instructions) {
      const Instruction& instruction = machine_instruction(each);
      has_frame_ |= needs_frame(instruction);
      if (instruction.opcode == Opcode::kCall) {
        outgoing = std::max(outgoing, argument_slots(instruction));
      }
    }
  }
  frame_ = {target_description(), function_.slot_count, outgoing};
  has_frame_ |= frame_.slot_count() != 0;
  code_.frame_bytes = frame_.bytes();
}

void CodeEmitter::emit_prologue() {
  if (graph_.osr_bci != kNotOsr) return emit_osr_entry();
  // Callers come here when the method's intrinsic needs a frame.
  if (graph_.method != nullptr && codegen::find_leaf_method(*graph_.method) != nullptr &&
      !graph_.method->original().is_obsolete) {
    codegen::emit_fast_entry(masm_, *graph_.method);
  }
  if (!has_frame_) return;
  masm_.check_stack(code_.frame_bytes + sizeof(FrameLink) - kReturnAddressBytes);
  masm_.enter_frame();
  masm_.grow_stack(code_.frame_bytes);
}

// Where the larger frame does not fit, the interpreter goes on with the old one, which is intact.
void CodeEmitter::emit_osr_entry() {
  masm_.load_address(Size::k64, kScratch, frame_end());
  masm_.branch(Predicate::kBelow, Size::k64, kScratch, BROMO_THREAD(stack_limit),
               stubs.resume_at_instruction);
  masm_.set_stack_pointer(Memory{kScratch});
}

std::vector<bool> CodeEmitter::find_empty_blocks() const {
  std::vector<bool> is_empty(function_.blocks.size());
  for (const lir::Block* block : function_.blocks) {
    if (block->instructions.size() != 1 || block->successors.size() != 1) continue;
    const auto is_idle = [&](const lir::Move& move) {
      const lir::Transfer each = transfer_for(move);
      return each.from == each.to;
    };
    const auto is_stored = [&](const lir::Phi& phi) {
      return phi.is_live && phi.location != lir::kHome &&
             function_[phi.result].is_stored_at_definition;
    };
    is_empty[block->index] =
        block->moves.empty() && std::none_of(block->phis.begin(), block->phis.end(), is_stored) &&
        std::all_of(block->exit_moves.begin(), block->exit_moves.end(), is_idle);
  }
  return is_empty;
}

void CodeEmitter::emit_version(Version version) {
  version_ = version;
  if (versions_) versions_->begin(version);
  for (size_t i = 0; i < layout_.blocks.size(); ++i) {
    next_block_ = i + 1 < layout_.blocks.size() ? layout_.blocks[i + 1].block : nullptr;
    if (layout_.blocks[i].starts_hot_loop) masm_.align(target_description().loop_alignment);
    emit_block(*layout_.blocks[i].block);
  }
  for (SlowPath& path : slow_paths_) emit_slow_path(path);
  slow_paths_.clear();
  masm_.emit_slow_paths();
}

void CodeEmitter::emit_block(const lir::Block& block) {
  block_ = &block;
  masm_.bind(labels_[block.index][raw(version_)]);
  code_.block_starts.push_back({masm_.offset(), block.origin, block.frequency});
  for (const lir::Phi& phi : block.phis) {
    if (phi.is_live && phi.location != lir::kHome) store_definition(phi.result, phi.location);
  }
  auto move = block.moves.begin();
  bool was_paired = false;
  for (uint32_t i = 0; i < block.instructions.size(); ++i) {
    const Instruction& instruction = machine_instruction(block.instructions[i]);
    sites_.note_origin(masm_.offset(), instruction.node);
    for (; move != block.moves.end() && move->before == i; ++move) transfer(transfer_for(*move));
    const bool is_emitted = std::exchange(was_paired, false);
    if (!is_emitted && instruction.address.has_base() &&
        (move == block.moves.end() || move->before > i + 1)) {
      was_paired = try_emit_pair(instruction, machine_instruction(block.instructions[i + 1]));
    }
    if (!is_emitted && !was_paired) emit_instruction(instruction);
    if (versions_) versions_->choose_after(instruction);
    if (function_.has_vectors) masm_.keep_in_slow_paths(live_vectors(instruction));
    if (instruction.result != lir::Value::kNone) {
      store_definition(instruction.result, instruction.result_location);
    }
  }
}

void CodeEmitter::emit_instruction(const Instruction& instruction) {
  switch (instruction.opcode) {
    case Opcode::kArithmetic: return emit_arithmetic(instruction);
    case Opcode::kVector: return emit_vector(instruction);
    case Opcode::kBitCast: return emit_bit_cast(instruction);
    case Opcode::kSelect:
    case Opcode::kSetIf: return emit_select(instruction);
    case Opcode::kThread: return masm_.move(Size::k64, result(instruction), kThreadRegister);
    // A 32-bit argument may have come straight from a slot, whose upper half is undefined.
    case Opcode::kParameter:
      return masm_.move(instruction.size, result(instruction), result(instruction));
    case Opcode::kNothing: return;

    case Opcode::kAddress:
      return masm_.load_address(instruction.size, result(instruction), address(instruction));
    case Opcode::kLoad: return emit_load(instruction);
    case Opcode::kLoadReference: return emit_load_reference(instruction);
    case Opcode::kLoadClass:
      masm_.load_class(result(instruction), reg(instruction, 0));
      return note_faulting_access(instruction, masm_.header_load_offset());
    case Opcode::kStore:
    case Opcode::kStoreReference: return emit_store(instruction);
    case Opcode::kAtomic: return emit_atomic(instruction);
    case Opcode::kFence: return masm_.fence(instruction.fence);
    case Opcode::kSpinHint: return masm_.spin_hint();

    case Opcode::kNew:
    case Opcode::kNewArray:
    case Opcode::kMonitorEnter:
    case Opcode::kMonitorExit:
    case Opcode::kPoll: return emit_inline_sequence(instruction);

    case Opcode::kCall: return emit_call(instruction);
    case Opcode::kCallRuntime: return emit_runtime_call(instruction);
    case Opcode::kCallLeaf: return emit_leaf_call(instruction);

    case Opcode::kGuard:
      return jump_on_test(instruction, false,
                          exit_for(instruction, instruction.node->deopt_reason));
    case Opcode::kJump: return emit_jump();
    case Opcode::kBranch: return emit_branch(instruction);
    case Opcode::kSwitch: return emit_switch(instruction);
    case Opcode::kReturn: return emit_return(instruction);
    case Opcode::kThrow:
      move_input(kResultRegister, instruction, 0);
      save_vectors(instruction);
      masm_.call(stubs.throw_exception);
      return add_site(instruction);
    case Opcode::kDeoptimize:
      return emit_deoptimization(instruction, instruction.node->deopt_reason);
    case Opcode::kUnreachable: return masm_.trap();
  }
}

Label& CodeEmitter::label_of(const lir::Block& block, Version version) {
  return labels_[layout_.destinations[block.index]->index][raw(version)];
}

bool CodeEmitter::is_next(const lir::Block& block) const {
  return layout_.destinations[block.index] == next_block_;
}

// The checks of one bytecode are neighbours, so only the latest exits are worth comparing.
Label& CodeEmitter::exit_for(const Instruction& instruction, DeoptReason reason) {
  constexpr size_t kComparedExits = 4;
  if (versions_ && version_ == Version::kArmed) return exit_uses_[repeated_exit_uses_++]->entry;
  const auto latest = std::span{exits_}.last(std::min(exits_.size(), kComparedExits));
  const auto found = std::ranges::find_if(latest, [&](const DeoptExit* exit) {
    return exit->reason == reason && SiteTable::have_same_frame(*exit->instruction, instruction);
  });
  DeoptExit* exit =
      found != latest.end()
          ? *found
          : exits_.emplace_back(function_.arena.make<DeoptExit>(&instruction, reason));
  if (versions_) exit_uses_.push_back(exit);
  return exit->entry;
}

void CodeEmitter::note_faulting_access(const Instruction& instruction, uint32_t offset) {
  if (instruction.fault_reason == DeoptReason::kNone) return;
  faulting_accesses_.push_back({offset, &exit_for(instruction, instruction.fault_reason)});
}

void CodeEmitter::add_site(const Instruction& instruction) {
  if (instruction.landing_pad != nullptr) {
    landing_pads_.push_back({code_.sites.size(), instruction.landing_pad});
  }
  sites_.add(masm_.offset(), instruction, live_vectors(instruction));
}

void CodeEmitter::emit_exits() {
  for (DeoptExit* exit : exits_) {
    masm_.bind(exit->entry);
    emit_deoptimization(*exit->instruction, exit->reason);
  }
  masm_.pad(kPatchedCallBytes);  // Patching the last site must not reach the data.
}

void CodeEmitter::emit_deoptimization(const Instruction& instruction, DeoptReason reason) {
  if (!has_frame_) masm_.enter_frame();
  save_vectors(instruction);
  masm_.call(stubs.deoptimize);
  sites_.add(masm_.offset(), instruction, live_vectors(instruction), reason);
}

void CodeEmitter::emit_data() {
  code_.data_offset = masm_.offset();
  emit_vector_literals();
  if (literals_.empty() && switch_tables_.empty()) return;
  masm_.align(sizeof(int64_t));
  masm_.bind(literals_start_);
  for (const int64_t literal : literals_) masm_.emit64(static_cast<uint64_t>(literal));
  for (SwitchTable& table : switch_tables_) {
    masm_.bind(table.start);
    for (Label* target : table.targets) masm_.emit_address64(*target);
  }
}

}  // namespace bromo::optimizer::machine
