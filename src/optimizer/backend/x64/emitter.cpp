// The frame, the sequence of blocks, and what follows them.
//
// A function that needs no slot, and in which no thread can stop, builds a frame only on its way to
// deoptimization.
#include "optimizer/backend/x64/emitter.h"

#include <algorithm>

#include "codegen/fast_entries.h"
#include "codegen/intrinsics/intrinsics.h"
#include "optimizer/backend/register_allocator.h"
#include "optimizer/backend/x64/selector.h"
#include "target/code_patching.h"
#include "target/target_description.h"
#include "threads/stubs.h"

namespace bromo::optimizer {

GeneratedCode generate_code(Graph& graph) {
  return machine::generate_code(graph, x64::cpu_features());
}

}  // namespace bromo::optimizer

namespace bromo::optimizer::machine {
namespace {

const Instruction& machine_instruction(const lir::Instruction* instruction) {
  return static_cast<const Instruction&>(*instruction);
}

// The words of the template frame that must outlast the reading of its slots.
uint32_t adopted_slots(const Graph& graph) {
  if (graph.osr_bci == kNotOsr) return 0;
  uint32_t slots = 0;
  for (const Node* node : graph.entry()->nodes()) {
    if (node->is(Op::kParameter)) slots = std::max(slots, node->number + 1);
  }
  return sizeof(TemplateFrame) / kSlotBytes + slots;
}

}  // namespace

GeneratedCode generate_code(Graph& graph, const x64::CpuFeatures& cpu) {
  Lowering lowering{graph};
  Selector selector{lowering, cpu};
  lowering.run([&](const Node& node) { selector.select(node); });

  lir::Function& function = lowering.function();
  function.slot_count = adopted_slots(graph);
  lir::order_blocks(function);
  lir::allocate_registers(function,
                          target_description().allocatable_registers & ~registers(kFloatScratch));

  GeneratedCode code;
  code.classes.assign(graph.classes.begin(), graph.classes.end());
  const auto masm = std::make_shared<codegen::JavaMasm>();
  Emitter{lowering, cpu, *masm, code}.run();
  code.instructions = {masm, &masm->code()};
  code.constants = lowering.take_constants();
  return code;
}

Emitter::Emitter(Lowering& lowering, const x64::CpuFeatures& cpu, codegen::JavaMasm& masm,
                 GeneratedCode& code)
    : graph_{lowering.graph()},
      function_{lowering.function()},
      cpu_{cpu},
      masm_{masm},
      assembler_{masm.native_assembler()},
      code_{code},
      sites_{lowering, code},
      labels_(function_.blocks.size()),
      literal_numbers_{function_} {}

void Emitter::run() {
  measure_frame();
  moves_ = lir::ParallelMove{frame_.slot_count(), number_of(kScratch)};
  layout_ = lir::lay_out_blocks(function_, find_empty_blocks());

  emit_prologue();
  for (size_t i = 0; i < layout_.blocks.size(); ++i) {
    next_block_ = i + 1 < layout_.blocks.size() ? layout_.blocks[i + 1].block : nullptr;
    if (layout_.blocks[i].starts_hot_loop) masm_.align(target_description().loop_alignment);
    emit_block(*layout_.blocks[i].block);
  }
  for (SlowPath& path : slow_paths_) emit_slow_path(path);
  masm_.emit_slow_paths();
  emit_call_sampler();
  emit_exits();
  emit_data();
  for (const auto& [site, pad] : landing_pads_) {
    code_.sites[site].landing_pad = label_of(*pad).offset();
  }
}

void Emitter::measure_frame() {
  uint32_t outgoing = 0;
  for (const lir::Block* block : function_.blocks) {
    for (const lir::Instruction* each : block->instructions) {
      const Instruction& instruction = machine_instruction(each);
      has_frame_ |= instruction.is_safepoint || instruction.opcode == Opcode::kMonitorExit ||
                    instruction.opcode == Opcode::kCallLeaf ||
                    instruction.address.fixed_base == x64::rbp;
      if (instruction.opcode == Opcode::kCall) {
        outgoing = std::max(outgoing, argument_slots(instruction));
      }
    }
  }
  frame_ = {target_description(), function_.slot_count, outgoing};
  has_frame_ |= frame_.slot_count() != 0;
  code_.frame_bytes = frame_.bytes();
}

void Emitter::emit_prologue() {
  if (graph_.osr_bci != kNotOsr) return emit_osr_entry();
  // Callers come here when the method's intrinsic needs a frame.
  if (graph_.method != nullptr && codegen::find_intrinsic(*graph_.method) != nullptr &&
      !graph_.method->original().is_obsolete) {
    codegen::emit_fast_entry(masm_, *graph_.method);
  }
  if (!has_frame_) return;
  masm_.check_stack(code_.frame_bytes + kSlotBytes);
  masm_.enter_frame();
  if (code_.frame_bytes != 0) assembler_.sub(Size::k64, x64::rsp, code_.frame_bytes);
}

// Where the larger frame does not fit, the interpreter goes on with the old one, which is intact.
void Emitter::emit_osr_entry() {
  assembler_.lea(Size::k64, kScratch, slot_address(frame_.slot_count()));
  assembler_.cmp(Size::k64, kScratch, BROMO_THREAD(stack_limit));
  assembler_.jcc(Flags::kBelow, stubs.resume_at_instruction);
  assembler_.mov(Size::k64, x64::rsp, kScratch);
}

std::vector<bool> Emitter::find_empty_blocks() const {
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

void Emitter::emit_block(const lir::Block& block) {
  block_ = &block;
  masm_.bind(labels_[block.index]);
  code_.block_starts.push_back({masm_.offset(), block.origin, block.frequency});
  for (const lir::Phi& phi : block.phis) {
    if (phi.is_live && phi.location != lir::kHome) store_definition(phi.result, phi.location);
  }
  auto move = block.moves.begin();
  for (uint32_t i = 0; i < block.instructions.size(); ++i) {
    const Instruction& instruction = machine_instruction(block.instructions[i]);
    sites_.note_origin(masm_.offset(), instruction.node);
    for (; move != block.moves.end() && move->before == i; ++move) transfer(transfer_for(*move));
    emit_instruction(instruction);
    if (instruction.result != lir::Value::kNone) {
      store_definition(instruction.result, instruction.result_location);
    }
  }
}

void Emitter::emit_instruction(const Instruction& instruction) {
  if (instruction.opcode < Opcode::kFloatOp) return emit_arithmetic(instruction);
  if (instruction.opcode < Opcode::kLoad) return emit_float_arithmetic(instruction);
  if (instruction.opcode < Opcode::kParameter) return emit_memory_access(instruction);
  emit_control(instruction);
}

Label& Emitter::label_of(const lir::Block& block) {
  return labels_[layout_.destinations[block.index]->index];
}

bool Emitter::is_next(const lir::Block& block) const {
  return layout_.destinations[block.index] == next_block_;
}

// The checks of one bytecode are neighbours, so only the latest exits are worth comparing.
uint32_t Emitter::exit_for(const Instruction& instruction, DeoptReason deopt_reason) {
  constexpr size_t kWindow = 4;
  for (size_t i = exits_.size() - std::min(exits_.size(), kWindow); i < exits_.size(); ++i) {
    if (exits_[i]->deopt_reason == deopt_reason &&
        SiteTable::have_same_frame(*exits_[i]->instruction, instruction)) {
      return static_cast<uint32_t>(i);
    }
  }
  exits_.push_back(function_.arena.make<Exit>(&instruction, deopt_reason));
  return static_cast<uint32_t>(exits_.size() - 1);
}

// Until the exits have been emitted, the entry holds the index of one.
void Emitter::note_faulting_access(const Instruction& instruction, uint32_t offset) {
  if (instruction.null_reason == DeoptReason::kNone) return;
  code_.jump_table.push_back({offset, exit_for(instruction, instruction.null_reason)});
}

void Emitter::add_site(const Instruction& instruction) {
  if (instruction.landing_pad != nullptr) {
    landing_pads_.emplace_back(code_.sites.size(), instruction.landing_pad);
  }
  sites_.add(masm_.offset(), instruction);
}

void Emitter::emit_exits() {
  for (Exit* exit : exits_) {
    if (exit->entry.is_bound()) continue;
    masm_.bind(exit->entry);
    emit_deoptimization(*exit->instruction, exit->deopt_reason);
  }
  for (JumpTableEntry& entry : code_.jump_table) {
    entry.pc_offset = exits_[entry.pc_offset]->entry.offset();
  }
  for (uint32_t i = 0; i < kPatchedCallBytes; ++i) assembler_.int3();
}

void Emitter::emit_deoptimization(const Instruction& instruction, DeoptReason deopt_reason) {
  if (!has_frame_) masm_.enter_frame();
  masm_.call(stubs.deoptimize);
  sites_.add(masm_.offset(), instruction, deopt_reason);
}

void Emitter::emit_data() {
  code_.data_offset = masm_.offset();
  if (literals_.empty() && switch_tables_.empty()) return;
  masm_.align(sizeof(int64_t));
  masm_.bind(literals_start_);
  for (const int64_t literal : literals_) masm_.emit64(static_cast<uint64_t>(literal));
  for (SwitchTable& table : switch_tables_) {
    masm_.bind(table.start);
    for (const lir::Block* target : table.targets) masm_.emit_address64(label_of(*target));
  }
}

}  // namespace bromo::optimizer::machine
