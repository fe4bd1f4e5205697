// Forward data flow over the locals.
#include "classfile/analysis/local_kinds.h"

#include "classfile/analysis/control_flow.h"
#include "classfile/descriptor.h"

namespace bromo::classfile {
namespace {

using Kinds = std::vector<LocalKind>;

void store(Kinds& kinds, uint32_t local, ValueKind kind) {
  if (local > 0 && kinds[local - 1] == LocalKind::kWideNumber)
    kinds[local - 1] = LocalKind::kNumber;
  kinds[local] = kind == ValueKind::kReference ? LocalKind::kReference : LocalKind::kNumber;
  if (slot_count(kind) == 1) return;
  kinds[local] = LocalKind::kWideNumber;
  kinds[local + 1] = LocalKind::kNumber;
}

Kinds kinds_on_entry(const MethodBody& method) {
  Kinds kinds(method.code.max_locals);
  uint32_t next = 0;
  if (!method.is_static) store(kinds, next++, ValueKind::kReference);
  for (const std::string_view type : Parameters{method.descriptor}) {
    store(kinds, next, kind_of(type));
    next += slot_count(kind_of(type));
  }
  return kinds;
}

// Returns whether the instruction is a store.
bool execute(Kinds& kinds, Instruction instruction) {
  if (!is_local_store(instruction.opcode())) return false;
  store(kinds, instruction.local_index(), instruction.value_kind());
  return true;
}

// Returns whether `known` has changed.
bool merge(Kinds& known, const Kinds& arriving) {
  Kinds merged = known.empty() ? arriving : known;
  for (size_t i = 0; i < merged.size(); ++i) {
    if (merged[i] != arriving[i]) merged[i] = LocalKind::kNumber;
  }
  return std::exchange(known, merged) != merged;
}

}  // namespace

std::vector<LocalKind> local_kinds_at(const MethodBody& method, Bci bci) {
  Arena arena;
  const ControlFlow flow{arena, method, ControlFlow::EdgesOnly{}};
  std::vector<Kinds> storage(flow.blocks().size());
  const BlockTable<Kinds> at_start{storage};  // Empty until a path arrives.
  at_start[kEntryBlock] = kinds_on_entry(method);
  for (bool has_changed = true; std::exchange(has_changed, false);) {
    for (const BlockIndex index : flow.reverse_postorder()) {
      const BasicBlock& block = flow.blocks()[index];
      Kinds kinds = at_start[index];
      const auto pass_to = [&](std::span<const BlockIndex> targets) {
        for (const BlockIndex target : targets) has_changed |= merge(at_start[target], kinds);
      };
      pass_to(block.handlers);
      for (const Instruction instruction : flow.instructions(block)) {
        if (execute(kinds, instruction) && instruction.bci() != block.last) pass_to(block.handlers);
      }
      pass_to(block.successors);
    }
  }
  Kinds kinds = at_start[flow.index_at(bci)];
  for (const Instruction each : BytecodeStream{method.code.bytecode, flow.block_at(bci).start, bci})
    execute(kinds, each);
  return kinds;
}

}  // namespace bromo::classfile
