#include "optimizer/analysis/method_analysis.h"

#include "classfile/analysis/monitor_balance.h"

namespace bromo::optimizer {

using classfile::Instruction;
using classfile::Opcode;
using classfile::SlotSet;

MethodAnalysis::MethodAnalysis(Arena& arena, Method& method)
    : method{method},
      flow{arena, method.body(), classfile::ControlFlow::CopySubroutines{}},
      profiles{arena, method},
      arena_{arena} {
  if (std::ranges::any_of(flow.blocks(), &BasicBlock::is_loop_header)) find_loops();
}

const char* MethodAnalysis::bailout_reason() {
  if (method.probes != nullptr) return "a tool watches it";
  if (flow.has_shared_subroutines()) return "its subroutines cannot be copied";
  return classfile::has_balanced_monitors(arena_, flow) ? nullptr : "its monitors do not nest";
}

uint32_t MethodAnalysis::reached_size() {
  if (reached_size_) return *reached_size_;
  uint32_t size = 0;
  const BlockTable<bool> is_reached = flow.make_table<bool>(arena_);
  is_reached[classfile::kEntryBlock] = true;
  for (const BlockIndex index : flow.reverse_postorder()) {
    if (!is_reached[index]) continue;
    const BasicBlock& block = flow.blocks()[index];
    size += block.end - block.start;
    const Instruction last = instruction_at(block.last);
    const bool is_conditional = is_branch(last.opcode()) && falls_through(last.opcode());
    for (const BlockIndex next : block.successors) {
      const bool is_taken = flow.blocks()[next].start != block.end;
      is_reached[next] |=
          !is_conditional ||
          !profiles.is_unreached(block.last, profiles.branch_count(block.last, is_taken));
    }
  }
  reached_size_ = size;
  return size;
}

// --- Loops

void add_assigned_locals(const classfile::ControlFlow& flow, const BasicBlock& block,
                         SlotSet& locals) {
  for (const Instruction instruction : flow.instructions(block)) {
    const Opcode opcode = instruction.opcode();
    if (is_local_store(opcode) || opcode == Opcode::kIinc) locals.add(instruction.local_index());
  }
}

// Whatever enters a loop from outside precedes its header in reverse postorder, so a walk backwards
// from the header that stays after it finds exactly the loop. Outer loops are found first.
void MethodAnalysis::find_loops() {
  struct Predecessor {
    const Predecessor* next;
    BlockIndex block;
  };
  const BlockTable<const BasicBlock> blocks = flow.blocks();
  const auto predecessors = flow.make_table<const Predecessor*>(arena_);
  for (const BlockIndex index : flow.reverse_postorder()) {
    for (const auto targets : {blocks[index].successors, blocks[index].handlers}) {
      for (const BlockIndex to : targets)
        predecessors[to] = arena_.make<Predecessor>(predecessors[to], index);
    }
  }

  loops_ = flow.make_table<const BytecodeLoop*>(arena_);
  ArenaVector<BlockIndex> work{arena_};
  for (const BlockIndex header : flow.reverse_postorder()) {
    if (!blocks[header].is_loop_header) continue;
    auto* loop =
        arena_.make<BytecodeLoop>(header, loops_[header], SlotSet{arena_, method.max_locals});
    loops_[header] = loop;
    for (work.push_back(header); !work.empty();) {
      const BlockIndex index = work.back();
      work.pop_back();
      add_assigned_locals(flow, blocks[index], loop->assigned_locals);
      for (const Predecessor* from = predecessors[index]; from != nullptr; from = from->next) {
        if (blocks[from->block].order < blocks[header].order || loops_[from->block] == loop)
          continue;
        loops_[from->block] = loop;
        work.push_back(from->block);
      }
    }
  }
}

uint64_t MethodAnalysis::executions_of(BlockIndex header) const {
  for (const BasicBlock* block = &flow.blocks()[header];;) {
    if (const auto count = profiles.executions(instruction_at(block->last))) return *count;
    if (block->successors.size() != 1) return 0;
    const BasicBlock* next = &flow.blocks()[block->successors[0]];
    if (next->order <= block->order) return 0;
    block = next;
  }
}

// --- Liveness

const classfile::Liveness& MethodAnalysis::liveness() {
  if (!liveness_) {
    liveness_.emplace(arena_, flow);
    is_last_use_ = arena_.make_array<bool>(method.bytecode_length);
    latest_access_ = arena_.make_array<std::optional<Bci>>(method.max_locals);
    has_last_uses_ = flow.make_table<bool>(arena_);
  }
  return *liveness_;
}

std::span<const bool> MethodAnalysis::last_uses(BlockIndex block) {
  liveness();
  // Copies of a block differ in what is live.
  if (flow.method().keeps_named_locals || flow.has_subroutines()) return is_last_use_;
  if (!std::exchange(has_last_uses_[block], true)) find_last_uses(flow.blocks()[block]);
  return is_last_use_;
}

// Going forwards, each access of a local counts as the last unless the block's end needs the local.
// A later access overrules that: a store makes the earlier access the last, and a load does not.
void MethodAnalysis::find_last_uses(const BasicBlock& block) {
  const auto is_live_in_any = [&](std::span<const BlockIndex> targets, uint32_t local) {
    return std::ranges::any_of(
        targets, [&](BlockIndex to) { return liveness().live_in(to).contains(local); });
  };
  for (const Instruction instruction : flow.instructions(block)) {
    const Opcode opcode = instruction.opcode();
    if (!is_local_load(opcode) && !is_local_store(opcode) && opcode != Opcode::kIinc) continue;
    const uint32_t local = instruction.local_index();
    const bool is_caught = is_live_in_any(block.handlers, local);
    const std::optional<Bci> earlier = std::exchange(latest_access_[local], instruction.bci());
    if (earlier && *earlier >= block.start && *earlier < instruction.bci())
      is_last_use_[*earlier] = is_local_store(opcode) && !is_caught;
    is_last_use_[instruction.bci()] = !is_caught && !is_live_in_any(block.successors, local);
  }
}

}  // namespace bromo::optimizer
