#include "optimizer/backend/emission/barrier_versions.h"

#include <ranges>

#include "codegen/sequences/barrier_stubs.h"

namespace bromo::optimizer::machine {
namespace {

bool has_barrier(const Instruction& instruction) {
  return instruction.opcode == Opcode::kLoadReference ||
         instruction.opcode == Opcode::kStoreReference ||
         (instruction.opcode == Opcode::kAtomic &&
          instruction.node->access.barrier != Barrier::kNone);
}

// The other safepoints stop only in their slow paths.
bool is_call(const Instruction& instruction) {
  return instruction.opcode == Opcode::kCall || instruction.opcode == Opcode::kCallRuntime;
}

}  // namespace

// Standard code pays for a second version only if it is small, and has a busy loop.
bool BarrierVersions::are_worthwhile(const lir::Function& function, Tier tier) {
  constexpr float kLeastBarriersPerEntry = 32;
  constexpr size_t kMostStandardInstructions = 1000;
  if (!codegen::barriers_can_be_armed() || tier == Tier::kProfiling) return false;
  float barriers = 0;
  size_t instructions = 0;
  for (const lir::Block* block : function.blocks) {
    instructions += block->instructions.size();
    for (const lir::Instruction* each : block->instructions)
      barriers += has_barrier(machine_instruction(each)) ? block->frequency : 0;
  }
  return tier == Tier::kTop
             ? barriers > 1
             : barriers >= kLeastBarriersPerEntry && instructions <= kMostStandardInstructions;
}

BarrierVersions::BarrierVersions(const lir::Function& function, codegen::JavaMasm& masm)
    : masm_{masm} {
  std::vector<bool> leads_to_barrier(function.blocks.size());
  for (bool has_changed = true; std::exchange(has_changed, false);) {
    for (const lir::Block* block : std::views::reverse(function.blocks)) {
      bool leads = std::ranges::any_of(
          block->successors, [&](const lir::Block* next) { return leads_to_barrier[next->index]; });
      for (const lir::Instruction* each : std::views::reverse(block->instructions)) {
        const Instruction& instruction = machine_instruction(each);
        if (instruction.is_safepoint) crossings_[&instruction].leads_to_barrier = leads;
        leads = has_barrier(instruction) || (leads && !is_call(instruction));
      }
      has_changed |= leads != leads_to_barrier[block->index];
      leads_to_barrier[block->index] = leads;
    }
  }
  entry_leads_to_barrier_ = leads_to_barrier.front();
}

void BarrierVersions::jump_if_armed(bool is_armed, Label& target) {
  masm_.branch(is_armed ? Predicate::kNotEqual : Predicate::kEqual, Size::k8,
               BROMO_THREAD(barriers), 0, target);
}

void BarrierVersions::choose_on_entry(Label& armed_entry) {
  if (entry_leads_to_barrier_) jump_if_armed(true, armed_entry);
}

void BarrierVersions::begin(Version version) {
  version_ = version;
  masm_.expect_arming(version == Version::kArmed ? codegen::Arming::kUsually
                                                 : codegen::Arming::kNever);
}

// A loop leaves the armed version at its poll, even if the pause has met it elsewhere.
void BarrierVersions::choose_after(const Instruction& instruction) {
  if (!instruction.is_safepoint) return;
  auto& [labels, leads_to_barrier] = crossings_[&instruction];
  if (version_ == Version::kUnarmed) {
    if (is_call(instruction) && leads_to_barrier) jump_if_armed(true, labels[raw(Version::kArmed)]);
  } else if (is_call(instruction) || instruction.opcode == Opcode::kPoll) {
    jump_if_armed(false, labels[raw(Version::kUnarmed)]);
  }
  masm_.bind(labels[raw(version_)]);
}

void BarrierVersions::choose_after_slow_path(const Instruction& instruction) {
  if (version_ == Version::kArmed) return;
  Label& armed = crossings_[&instruction].labels[raw(Version::kArmed)];
  if (!instruction.node->is_allocation()) return jump_if_armed(true, armed);
  masm_.branch_if_not_zero(Size::k8, BROMO_THREAD(allocation_has_paused), armed);
}

}  // namespace bromo::optimizer::machine
