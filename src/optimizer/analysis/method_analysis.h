// What the builder needs to know of a method's bytecode before it parses it.
#pragma once

#include <optional>

#include "classfile/analysis/liveness.h"
#include "optimizer/analysis/site_profiles.h"
#include "runtime/call_contexts.h"

namespace bromo::optimizer {

using classfile::BasicBlock;
using classfile::BlockIndex;
using classfile::BlockTable;

// The blocks that lie on a cycle through the header, and come after the header in reverse
// postorder. Control may also enter the loop at any of those.
struct BytecodeLoop {
  bool contains(const BytecodeLoop* inner) const {
    while (inner != nullptr && inner != this) inner = inner->parent;
    return inner == this;
  }

  BlockIndex header;
  const BytecodeLoop* parent;
  classfile::SlotSet assigned_locals;
};

class MethodAnalysis : Immovable {
 public:
  MethodAnalysis(Arena& arena, Method& method);

  // Why the method cannot be parsed, or null.
  const char* bailout_reason();
  // How many bytes of bytecode the method's profile does not rule out.
  uint32_t reached_size();

  // The innermost loop that contains the block, or null.
  const BytecodeLoop* loop_of(BlockIndex block) const {
    return loops_.empty() ? nullptr : loops_[block];
  }
  // How often the header has run; 0 if the profile does not say.
  uint64_t executions_of(BlockIndex header) const;

  const classfile::Liveness& liveness();
  // By bci, and valid within the block: whether the instruction loads or stores a local that is
  // dead afterwards.
  std::span<const bool> last_uses(BlockIndex block);

  classfile::Instruction instruction_at(Bci bci) const {
    return {flow.method().code.bytecode, bci};
  }

  Method& method;
  const classfile::ControlFlow flow;
  const SiteProfiles profiles;
  std::span<const runtime::ContextCall> hot_calls;  // The classes that they name stay loaded.

 private:
  void find_loops();
  void find_last_uses(const BasicBlock& block);

  Arena& arena_;
  BlockTable<const BytecodeLoop*> loops_;
  std::optional<classfile::Liveness> liveness_;
  std::span<bool> is_last_use_;
  BlockTable<bool> has_last_uses_;
  std::span<std::optional<Bci>> latest_access_;  // By local, while a block is scanned.
  std::optional<uint32_t> reached_size_;
};

inline bool is_object_constructor(const Method& method) {
  return method.holder->super == nullptr && method.is_constructor();
}

// Adds the locals that the block writes.
void add_assigned_locals(const classfile::ControlFlow& flow, const BasicBlock& block,
                         classfile::SlotSet& locals);

}  // namespace bromo::optimizer
