// Turns the bytecodes of one activation into nodes: of the method being compiled, or of one call
// that is inlined. BlockOrder decides which block comes next, and AbstractFrame holds the values.
//
// The parser folds as it goes, so a callee sees its constant arguments, and code that they rule out
// is never parsed. A callee's parser runs inside its caller's. Each family of bytecodes has a file
// of its own.
#pragma once

#include "layout/metadata/resolved.h"
#include "optimizer/builder/block_order.h"

namespace bromo::optimizer {

// The effects of a runtime function that may run Java code, as one that throws does.
inline constexpr Effects kAllEffects{Location::kAny, Location::kAny};

class Parser : Immovable {
 public:
  // Without a caller, the parser is for the method being compiled.
  Parser(Compilation& compilation, MethodAnalysis& analysis, Parser* caller = nullptr);

  // The two ways to parse an activation start where control is, and leave it nowhere.
  void parse_call(Arguments arguments);
  void parse_from_loop(Bci header, std::span<const Use> slots, uint32_t lock_count);

  // --- For intrinsics

  const Activation& activation() const { return activation_; }
  // A state that re-executes the current instruction. It is valid until the instruction pushes a
  // result or has an effect.
  FrameState* state_before();
  bool has_deoptimized(DeoptReason reason) const {
    return analysis_.profiles.has_deoptimized(bci(), reason);
  }
  void guard(Test test, DeoptReason reason);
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

  // --- parser.cpp

  Bci bci() const { return activation_.bci; }
  void parse_from(BlockIndex start);
  void parse_block(BlockIndex index);
  void parse_instruction(Instruction instruction);
  // After the current instruction has loaded or stored the local.
  void clear_if_dead(uint32_t local);
  void deoptimize(DeoptReason reason) { ir_.deoptimize(reason, state_before()); }

  // --- parse_arithmetic.cpp

  void parse_constant(Instruction instruction);
  Node* parse_arithmetic(Opcode opcode);
  Node* parse_comparison(Node* left, Node* right, int32_t unordered_result);
  Node* parse_division(Op op, Node* left, Node* right);
  Node* parse_float_remainder(Node* left, Node* right);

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
  Node* narrow_for_booleans(Node* array, Node* value);
  void parse_type_test(Instruction instruction);
  void parse_allocation(Instruction instruction);
  void parse_multi_array(Class& type, uint32_t dimensions);
  Node* allocate_rows(Class& type, Arguments lengths);
  void prepare_escape(Arguments values);
  void mark_constructed(Node* object, Bci next);
  void check_index(Node* array, Node* index);
  void check_array_store(Node* array, Node* value);
  void speculate_on_class(Node* object, Class& type);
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
    // What the verifier or a method handle guarantees of the receiver, or null.
    Class* receiver_type;
    // The type that the receiver is yet to be checked for, or null.
    Class* required_type;
  };

  void parse_invoke(Instruction instruction);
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
  void call_by_profile(const Call& call, const SeenClasses& profiled);
  SeenClasses possible_receivers(const Call& call, const SeenClasses& seen);
  static bool is_inherited(const Call& call, const Method& target);
  void call_if_selected(const Call& call, Method& target, float probability);

  // --- parse_exceptions.cpp

  // Unless the test holds, calls `thrower`. If the test has never failed here, deoptimizes instead.
  void check(Test test, DeoptReason reason, const Function& thrower,
             std::initializer_list<Node*> arguments = {});
  bool catch_unread(const Function& thrower);
  Class* caught_class(const classfile::ExceptionHandler& handler);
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
  const NodeOrigin* caller_origin_;
  Activation activation_;
  ActivationProfile profile_;
  AbstractFrame frame_;
  BlockOrder blocks_;
  bool writes_final_field_ = false;
  Node* constructed_ = nullptr;  // The receiver, unless another object's final field is written.

  // The current block.
  const BasicBlock* block_ = nullptr;
  std::span<const bool> is_last_use_;  // See MethodAnalysis::last_uses.

  // The current instruction.
  uint32_t stack_depth_before_ = 0;
  FrameState* state_before_ = nullptr;
  FrameState* state_in_call_ = nullptr;
  ArenaVector<Exit> returns_;  // From all the targets of a call.
  // The instruction is parsed for only some of a call's exits: see `continue_after_call`.
  bool is_repeated_branch_ = false;
};

}  // namespace bromo::optimizer
