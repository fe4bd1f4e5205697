// Parses one activation: the method being compiled, or one call that is inlined.
//
// It goes through the blocks once, in reverse postorder, and folds as it goes, so a callee sees its
// constant arguments and code that they rule out is never parsed. A callee's parser runs inside its
// caller's. Each part of this class has a file of its own.
#pragma once

#include "layout/metadata/resolved.h"
#include "optimizer/builder/calling_context.h"
#include "optimizer/builder/compilation.h"

namespace bromo::optimizer {

using Arguments = std::span<Node* const>;

// Of a runtime function that may run Java code, as one that throws does.
inline constexpr Effects kAllEffects{Location::kAny, Location::kAny};

class Parser : Immovable {
 public:
  // Without a caller, it is for the method being compiled.
  Parser(Compilation& compilation, MethodAnalysis& analysis, Parser* caller = nullptr);

  // Both start where control is, and leave it nowhere.
  void parse_call(Arguments arguments);
  void parse_from_loop(Bci header, std::span<const Use> slots, uint32_t lock_count);

  // --- For the inlining policy and intrinsics

  Method& method() const { return method_; }
  const Parser* caller() const { return caller_; }
  uint32_t depth() const { return depth_; }
  Bci bci() const { return bci_; }
  // Whether the current instruction's call of `target` is on a hot path.
  bool is_hot_call(Method& target) const { return context_.inside(bci_, target).has_value(); }
  // Of its own, or of a caller.
  bool is_in_loop() const {
    return analysis_.loop_of(analysis_.flow.index_at(bci_)) != nullptr ||
           (caller_ != nullptr && caller_->is_in_loop());
  }

  // Re-executes the current instruction. Valid until that pushes a result or has an effect.
  FrameState* state_before();
  bool has_deoptimized(DeoptReason deopt_reason) const {
    return analysis_.profiles.has_deoptimized(bci_, deopt_reason);
  }
  void guard(Test test, DeoptReason deopt_reason);
  Node* call_leaf(const Function& function, Type type, std::initializer_list<Node*> arguments);
  // Ends one way through the current call. Control is then nowhere.
  void emit_call(Method& target, Dispatch dispatch, Arguments arguments);
  void return_from_call(Node* value);
  Node* allocate_instance(Class& type);
  // The length is known not to be negative.
  Node* allocate_array(Class& type, Node* length);

  Compilation& compilation;

 private:
  using Instruction = classfile::Instruction;
  using Opcode = classfile::Opcode;

  // --- parse_blocks.cpp: the order of blocks, merges and loops

  // Control on its way to a block, with the frame that it brings: the locals that are live there,
  // the stack, then the locks.
  struct Edge {
    Edge* next;
    Block* from;
    std::span<Use> values;
  };

  struct OpenLoop {
    OpenLoop* next;
    BlockIndex index;
    Block* header;
    Node* entry;
    std::span<Use> phis;  // Like an edge's values; null where the loop changes nothing.
    Edge* const* back_edges;
  };

  // A copy of the method's blocks. A graph's loop has one entry, so control that enters a loop
  // elsewhere than at its header goes through a copy of it, until it leaves or reaches the header.
  struct Region {
    Region* outer;
    const BytecodeLoop* loop;   // Null for the whole method.
    std::span<Edge*> edges;     // By block: those that wait for it.
    std::span<Region*> copies;  // By header; empty if there are none.
  };

  Region* new_region(Region* outer, const BytecodeLoop* loop);
  Region* region_inside(Region* region, const BytecodeLoop* from, const BytecodeLoop* to,
                        BlockIndex target);
  void parse_blocks(Bci start);
  void parse_region(Region& region);
  void parse_block(BlockIndex index);
  void go_to(Bci target) {
    go_to(target, slots_.subspan(method_.max_locals, top_ - method_.max_locals));
  }
  void go_to(Bci target, std::span<const Use> stack);
  void merge(BlockIndex index, const Edge* edges);
  void open_loop(BlockIndex index, Edge* const* back_edges);
  void close_loop(const OpenLoop& loop);

  // --- parse_values.cpp: the frame, constants and arithmetic

  void parse_instruction(Instruction instruction);
  Node* parse_arithmetic(Opcode opcode);
  Node* parse_division(Op op, Node* left, Node* right);
  Node* parse_float_remainder(Node* left, Node* right);
  void parse_constant(Instruction instruction);

  void push(Node* value);
  Node* pop();
  void set_local(uint32_t local, Node* value);
  void clear_local(uint32_t local);
  // Visits, as a Use&, the slots that `held_locals_` lists, and then the operand stack.
  void for_each_slot(FunctionRef<void(Use&, uint32_t number)> visit);
  FrameState* new_state(Bci bci, uint32_t top, Resume resume);
  void deoptimize(DeoptReason deopt_reason) { ir_.deoptimize(deopt_reason, state_before()); }

  // --- parse_branches.cpp

  void parse_conditional_branch(Instruction instruction);
  void parse_switch(Instruction instruction);
  void parse_return();
  void jump_or_return(Bci target);
  FrameState* state_for_outcome(Test operands, bool outcome);

  // --- parse_objects.cpp: fields, arrays, types and monitors

  void parse_field_access(Instruction instruction);
  void parse_array_load(ValueKind kind);
  void parse_array_store(ValueKind kind);
  void parse_type_test(Instruction instruction);
  void parse_allocation(Instruction instruction);
  void parse_multi_array(Class& type, uint32_t dimensions);
  Node* allocate_rows(Class& type, Arguments lengths);
  void prepare_escape(Arguments values);
  void check_index(Node* array, Node* index);
  void check_array_store(Node* array, Node* value);
  void guess_class(Node* object, Class& type);
  void ensure_initialized(Class& type);
  Class* resolved_class(classfile::PoolIndex index);
  void enter_monitor(Node* object, Bci next);
  void exit_method_monitor();

  // --- parse_calls.cpp

  // A call whose target is still being narrowed down.
  struct Call {
    Method* method;
    Dispatch dispatch;
    Arguments arguments;
    Class*
        receiver_type;  // What the verifier or a method handle guarantees of the receiver, or null.
    Class* required_type;  // What is yet to be checked of it, or null.
  };

  void parse_invoke(Instruction instruction);
  Arguments pop_arguments(uint32_t slots, Node* appendix);
  void call(Call call);
  bool bind_by_hierarchy(Call& call);
  void call_directly(Method& original, Arguments arguments);
  bool call_through_handle(const Method& primitive, Arguments arguments);
  void construct_object(Method& constructor, Arguments arguments);
  void check_receiver(Node* receiver, Class* type);
  void continue_after_call(Bci next);
  FrameState* state_in_call();

  // --- parse_polymorphic_calls.cpp

  void call_by_context(const Call& call);
  void call_by_profile(const Call& call);
  SeenClasses possible_receivers(const Call& call);
  static bool is_inherited(const Call& call, const Method& target);
  void call_if_selected(const Call& call, Method& target, float probability);

  // --- parse_exceptions.cpp

  // Unless the test holds, calls `thrower`; or deoptimizes, if that has never happened here.
  void check(Test test, DeoptReason deopt_reason, const Function& thrower,
             std::initializer_list<Node*> arguments = {});
  bool catch_unseen(const Function& thrower);
  void check_not_null(Node* object);
  Node* pop_not_null();
  void parse_throw();
  Node* call_runtime(const Function& function, Type type, std::initializer_list<Node*> arguments);
  Node* emit_throwing(Node* call);
  bool expects_exception() const;
  void throw_exception(Node* exception, FrameState* state);
  void catch_in(Parser& scope, Bci handler, Node* exception);
  void throw_to_runtime(Node* exception, FrameState* state);

  Graph& graph_;
  FlowBuilder& ir_;
  MethodAnalysis& analysis_;
  Method& method_;
  Parser* caller_;
  FrameState* caller_state_;
  const NodeOrigin* caller_origin_;
  uint32_t depth_;
  CallingContext context_;
  // What one execution in the method's profile adds to a block's frequency.
  float frequency_per_count_;

  // The frame. A dead local is null, as is the second slot of a long or double.
  std::span<Use> slots_;
  // Every local that is not null. Going by it keeps dead locals from costing time or memory.
  classfile::SlotSet held_locals_;
  uint32_t top_;
  ArenaVector<Use> locks_;

  Region* region_ = nullptr;
  OpenLoop* loops_ = nullptr;
  const BasicBlock* block_ = nullptr;
  std::span<const bool> is_last_use_;
  bool writes_final_field_ = false;

  // The current instruction.
  Bci bci_{};
  uint32_t top_before_ = 0;
  FrameState* state_before_ = nullptr;
  FrameState* state_in_call_ = nullptr;
  ArenaVector<Exit> returns_;  // From all the targets of its call.
  bool is_repeated_branch_ = false;
};

}  // namespace bromo::optimizer
