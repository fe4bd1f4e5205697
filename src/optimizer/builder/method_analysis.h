// What the builder needs to know of a method's bytecode before it parses it.
#pragma once

#include <optional>

#include "classfile/analysis/liveness.h"
#include "optimizer/builder/site_profiles.h"
#include "runtime/call_contexts.h"

namespace bromo::optimizer {

using classfile::BasicBlock;
using classfile::BlockIndex;

// The blocks that lie on a cycle through the header, and come after it in reverse postorder.
// Control may also enter at any of the others.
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
  const char* obstacle();
  // The bytes of bytecode that its profile does not rule out.
  uint32_t reached_size();

  // The innermost, or null.
  const BytecodeLoop* loop_of(BlockIndex block) const {
    return loops_.empty() ? nullptr : loops_[block];
  }
  // How often the header has run; 0 if the profile does not say.
  uint64_t executions_of(BlockIndex header) const;

  const classfile::Liveness& liveness();
  // For each bci in the block, whether it loads or stores a local that is dead afterwards.
  std::span<const bool> last_uses(BlockIndex block);

  classfile::Instruction instruction_at(Bci bci) const {
    return {flow.method().code.bytecode, bci};
  }

  Method& method;
  const classfile::ControlFlow flow;
  const SiteProfiles profiles;
  std::span<const runtime::ContextCall> hot_calls;  // Their classes stay loaded.

 private:
  void find_loops();
  void find_last_uses(const BasicBlock& block);

  Arena& arena_;
  std::span<const BytecodeLoop*> loops_;
  std::optional<classfile::Liveness> liveness_;
  std::span<bool> is_last_use_;
  std::span<bool> has_last_uses_;
  std::span<Bci> latest_access_;  // By local, while a block is scanned.
  uint32_t reached_size_ = 0;
};

inline bool is_object_constructor(const Method& method) {
  return method.holder->super == nullptr && method.is_constructor();
}

// Adds the locals that the block writes.
void add_assigned_locals(const classfile::ControlFlow& flow, const BasicBlock& block,
                         classfile::SlotSet& locals);

}  // namespace bromo::optimizer
