// Follows references and return addresses through the slots of a frame.
#pragma once

#include "base/function_ref.h"
#include "classfile/analysis/liveness.h"

namespace bromo::classfile {

// Any value from kFirstReturnAddress on is a return address: kFirstReturnAddress plus its bci.
enum class SlotValue : uint32_t { kOther, kReference, kFirstReturnAddress };

constexpr bool is_return_address(SlotValue value) {
  return value >= SlotValue::kFirstReturnAddress;
}
constexpr Bci return_bci(SlotValue value) {
  return static_cast<Bci>(raw(value) - raw(SlotValue::kFirstReturnAddress));
}

// Turns a dead return address into kOther, since it must not tell contexts apart.
constexpr SlotValue without_dead_address(SlotValue value, bool is_live) {
  return is_return_address(value) && !is_live ? SlotValue::kOther : value;
}

// Paths are merged only if they hold the same live return addresses in the same slots. A block in a
// subroutine thus has a context for each caller, and any block in a method without `jsr` has a
// single context.
class SlotFlow {
 public:
  struct Context {
    std::span<SlotValue> slots;  // Locals, then the stack.
    uint32_t stack_depth = 0;
    bool is_pending = false;
    Context* next = nullptr;
    uint32_t number = 0;  // Unique in the method. The entry's context is 0.
  };
  using EdgeVisitor = FunctionRef<void(const Context& target, bool is_exceptional)>;

  SlotFlow(Arena& arena, const ControlFlow& flow, const Liveness& liveness);

  // Returns the first context at the start of the block, or null if no path reaches the block.
  const Context* first_context(BlockIndex block) const { return contexts_[block]; }
  uint32_t context_count() const { return context_count_; }
  // Visits the contexts that control can reach next from `at_start`, some more than once.
  void for_each_edge(const BasicBlock& block, const Context& at_start, EdgeVisitor visit);

  // Returns the state that `at_start`, a context of the block around `bci`, has become just before
  // `bci`.
  Context advance(const Context& at_start, Bci bci) const;

 private:
  Context make_context() const;
  void enter_method();
  void execute(Instruction instruction, Context& state) const;
  // `stack` is used in place of the operand stack of `state`.
  const Context& flow_to(BlockIndex block, const Context& state, std::span<const SlotValue> stack);

  Arena& arena_;
  const ControlFlow& flow_;
  const Liveness& liveness_;
  uint32_t local_count_;
  BlockTable<Context*> contexts_;
  Context current_;
  Context arriving_;
  uint32_t pending_count_ = 0;
  uint32_t context_count_ = 0;
};

}  // namespace bromo::classfile
