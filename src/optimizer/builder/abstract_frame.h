// The locals, operand stack and locks of one activation while it is parsed, as values of the graph.
#pragma once

#include "classfile/analysis/liveness.h"
#include "optimizer/ir/graph.h"

namespace bromo::optimizer {

// One value for each argument, whatever its width.
using Arguments = std::span<Node* const>;

// A slot is null if its value is dead, or if it is the second of a long or double.
class AbstractFrame : Immovable {
 public:
  // `caller_state` is null for the method being compiled.
  AbstractFrame(Arena& arena, Method& method, FrameState* caller_state);

  // --- Starting

  void take_arguments(Arguments arguments);
  // Takes over a template frame: its locals, then its stack. The locked objects are not known.
  void adopt(std::span<const Use> slots, uint32_t lock_count);

  // --- Locals

  Node* local(uint32_t number) const { return slots_[number]; }
  void set_local(uint32_t number, Node* value);
  void clear_local(uint32_t number);

  // --- The operand stack. Depths are in slots.

  void push(Node* value);
  // The value stays in its slot until the next push, so `new_state` can still show it.
  Node* pop();
  // Adds `appendix` as a last argument, unless it is null.
  Arguments pop_arguments(uint32_t slots, Node* appendix);
  // Does what a pop, dup or swap instruction does.
  void shuffle(classfile::Opcode opcode);
  uint32_t stack_depth() const { return top_ - method_.max_locals; }
  void set_stack_depth(uint32_t depth) { top_ = method_.max_locals + depth; }
  std::span<const Use> stack() const { return slots_.subspan(method_.max_locals, stack_depth()); }

  // --- The whole frame

  FrameState* new_state(Bci bci, uint32_t stack_depth, Resume resume) const;
  // The values that control takes to a block: the `live` locals, then `stack`, then the locks.
  std::span<Use> save(const classfile::SlotSet& live, std::span<const Use> stack) const;
  void restore(const classfile::SlotSet& live, uint32_t stack_depth, std::span<const Use> saved);
  // Visits the locals that may be live, and then the stack. The stack's slots are numbered from
  // the method's `max_locals`.
  void for_each_slot(FunctionRef<void(Use& slot, uint32_t number)> visit);

  ArenaVector<Use> locks;  // Oldest first.

 private:
  Arena& arena_;
  Method& method_;
  FrameState* caller_state_;
  std::span<Use> slots_;  // The locals, then the stack.
  // Includes every local that is not null. Going by it keeps dead locals from costing time or
  // memory.
  classfile::SlotSet held_locals_;
  uint32_t top_;  // The first free slot.
};

}  // namespace bromo::optimizer
