// Calls. The target is found by the class hierarchy, a constant method handle or the profile. The
// call is then replaced by an intrinsic, inlined, or made.
//
// Each target that a call may have leaves its exits in `returns_`, which `continue_after_call`
// joins.
#include "classfile/descriptor.h"
#include "heap/access.h"
#include "linker/classes/members.h"
#include "linker/loading/loading.h"
#include "linker/tables/well_known.h"
#include "optimizer/builder/intrinsics.h"
#include "optimizer/builder/parser.h"
#include "optimizer/builder/vector_classes.h"
#include "runtime/entry_points.h"

namespace bromo::optimizer {
namespace {

const Function kThrowWrongReceiver{"throw_wrong_receiver",
                                   address_of(runtime::throw_wrong_receiver), kAllEffects};

// The method that `type` has for an interface's, if a virtual call can stand for the interface
// call.
Method* virtual_method_for(const Class& type, Method& method) {
  if (type.is_interface() || type.is_array() || !VmView::has_dispatch_tables(type)) return nullptr;
  Method* own = select_method(type, method, Dispatch::kInterface);
  const bool is_virtual =
      own != nullptr && own->bytecode != nullptr && !own->holder->is_interface();
  return is_virtual ? own : nullptr;
}

}  // namespace

void Parser::parse_invoke(Instruction instruction) {
  const Opcode opcode = instruction.opcode();
  const auto [resolved, appendix_object] = compilation.view.resolve_call(method_, bci());
  if (resolved == nullptr) return deoptimize(DeoptReason::kUnresolved);
  Node* appendix =
      resolved->appendix == 0 ? nullptr : compilation.constants.node_of(appendix_object);
  Call site{resolved->method, Dispatch::kDirect,
            frame_.pop_arguments(resolved->argument_slots, appendix)};
  if (opcode == Opcode::kInvokestatic) {
    ensure_initialized(*site.method->holder);
  } else if (opcode == Opcode::kInvokespecial) {
    site.method = resolved->special_target;
    if (resolved->special_checks_receiver) site.required_type = method_.holder;
  } else if (opcode != Opcode::kInvokedynamic) {
    site.dispatch = resolved->dispatch;
    (opcode == Opcode::kInvokeinterface ? site.required_type : site.receiver_type) =
        resolved->named_class;
  }
  if (invokes_with_receiver(opcode)) check_not_null(site.arguments[0]);

  returns_.clear();
  call(site);
  continue_after_call(instruction.next_bci());
  if (opcode == Opcode::kInvokespecial && resolved->method->name->text() == "<init>")
    mark_constructed(site.arguments[0], instruction.next_bci());
}

FrameState* Parser::state_in_call() {
  if (state_in_call_ == nullptr)
    state_in_call_ = frame_.new_state(bci(), frame_.stack_depth(), Resume::kAfterCall);
  return state_in_call_;
}

void Parser::return_from_call(Node* value) {
  if (Block* block = ir_.leave()) returns_.push_back({block, value});
}

// If the next instruction branches on the result or returns it, the exits that bring one constant
// parse that instruction by themselves. They keep what they have learned, and no phi is tested.
void Parser::continue_after_call(Bci next) {
  const Opcode following =
      next < block_->end ? analysis_.instruction_at(next).opcode() : Opcode::kNop;
  const bool is_tested = is_branch(following) && info(following).pops == 1;
  const bool is_passed_on = is_return(following) && caller_ != nullptr && frame_.locks.empty();
  const uint32_t stack_depth = frame_.stack_depth();
  std::span<Exit> exits = returns_;
  while (exits.size() > 1 && (is_tested || is_passed_on)) {
    const auto constant = std::ranges::find_if(
        exits, [](const Exit& exit) { return exit.value != nullptr && exit.value->is_constant(); });
    if (constant == exits.end()) break;
    const auto same = std::ranges::partition(
        exits, [value = constant->value](const Exit& exit) { return exit.value != value; });
    if (same.size() == exits.size()) break;
    exits = exits.first(exits.size() - same.size());
    frame_.push(ir_.join(std::span<const Exit>{same}));
    is_repeated_branch_ = true;
    parse_instruction(analysis_.instruction_at(next));
    is_repeated_branch_ = false;
    frame_.set_stack_depth(stack_depth);
  }
  if (Node* result = ir_.join(exits)) frame_.push(result);
}

// --- Finding the target

void Parser::check_receiver(Node* receiver, Class* type) {
  if (type == nullptr) return;
  Node* link = compilation.assumptions.embed(*type);
  check({Condition::kIsInstance, receiver, link}, DeoptReason::kClassCast, kThrowWrongReceiver,
        {receiver, link});
}

void Parser::call(Call call) {
  if (!ir_.is_live()) return;
  if (call.dispatch == Dispatch::kVirtual && !has_deoptimized(DeoptReason::kUnexpectedType)) {
    if (Class* species = likely_vector_receiver(ir_, *call.method, call.arguments))
      speculate_on_class(call.arguments[0], *species);
  }
  if (call.dispatch != Dispatch::kDirect && !bind_by_hierarchy(call)) {
    const SeenClasses seen = profile_.classes(bci(), call.arguments[0]);
    if (!seen.is_of_context) call_by_context(call);
    return call_by_profile(call, seen);
  }
  if (call.required_type != nullptr) {
    // One comparison is cheaper than the search for an interface.
    Class* usual = analysis_.profiles.classes(bci()).only();
    if (usual != nullptr && !ir_.facts_of(call.arguments[0]).is_instance_of(*call.required_type))
      speculate_on_class(call.arguments[0], *usual);
    check_receiver(call.arguments[0], call.required_type);
  }
  call_directly(*call.method, call.arguments);
}

bool Parser::bind_by_hierarchy(Call& call) {
  Assumptions& assumptions = compilation.assumptions;
  Node* receiver = call.arguments[0];
  Facts facts = ir_.facts_of(receiver);
  if (call.receiver_type != nullptr && !linker::element_class(*call.receiver_type).is_interface()) {
    facts = facts.intersected(Facts::instance_of(call.receiver_type));
  }
  const Class* type = facts.klass;
  const bool has_method = type != nullptr && type->is_subtype_of(*call.method->holder);
  if (has_method && call.dispatch == Dispatch::kInterface) {
    if (Method* own = virtual_method_for(*type, *call.method)) {
      call.method = own;
      call.dispatch = linker::dispatch_of(*own);
      if (call.dispatch == Dispatch::kDirect) return true;
    }
  } else if (has_method && !type->is_interface()) {
    Method* inherited = select_method(*type, *call.method, call.dispatch);
    if (inherited->dispatch_index == call.method->dispatch_index) call.method = inherited;
  }

  if (!facts.is_exact && assumptions.is_never_overridden(*call.method)) {
    if (call.dispatch == Dispatch::kInterface && call.required_type == nullptr)
      call.required_type = call.method->holder;
    return true;
  }
  Class* exact = has_method ? assumptions.exact_class(facts) : nullptr;
  if (exact == nullptr || !VmView::has_dispatch_tables(*exact)) return false;
  ir_.known.learn(receiver, Facts::exactly(*exact), ir_.block());
  call.method = select_method(*exact, *call.method, call.dispatch);
  return true;
}

// Makes the call and returns true if the handle or the member is a constant.
bool Parser::call_through_handle(const Method& primitive, Arguments arguments) {
  if (primitive.handle_primitive == HandlePrimitive::kLinkToNative) return false;
  if (primitive.handle_primitive == HandlePrimitive::kInvokeBasic) {
    const Ref handle = compilation.constants.object_of(arguments[0]);
    Method* entry = heap::is_instance(handle, *primitive.holder)
                        ? compilation.view.handle_entry(handle)
                        : nullptr;
    if (entry != nullptr) call_directly(*entry, arguments);
    return entry != nullptr;
  }
  const Ref member = compilation.constants.object_of(arguments.back());
  if (member.is_null()) return false;
  const auto [target, dispatch] = compilation.view.member_target(member);
  if (target == nullptr) return false;
  Call linked{target, Dispatch::kDirect, arguments.first(arguments.size() - 1)};
  if (primitive.handle_primitive == HandlePrimitive::kLinkToVirtual ||
      primitive.handle_primitive == HandlePrimitive::kLinkToInterface) {
    linked.dispatch = dispatch;
    linked.receiver_type = target->holder;
  }
  if (!target->is_static()) check_not_null(arguments[0]);
  call(linked);
  return true;
}

// --- Calling the target

// Object's constructor, which only an object with a finalizer needs to call.
void Parser::construct_object(Method& constructor, Arguments arguments) {
  const Class* exact = compilation.assumptions.exact_class(ir_.facts_of(arguments[0]));
  if (exact == nullptr) {
    Node* bit = load_class_flag(ir_, ir_.class_of(arguments[0]), has_finalizer_flag());
    const Test has_none{Condition::kEqual, bit, graph_.int_constant(0)};
    if (!has_deoptimized(DeoptReason::kSpeculation)) {
      guard(has_none, DeoptReason::kSpeculation);
      return return_from_call(nullptr);
    }
  } else if (!exact->has_finalizer) {
    return return_from_call(nullptr);
  }
  emit_call(constructor, Dispatch::kDirect, arguments);
}

void Parser::call_directly(Method& original, Arguments arguments) {
  if (!ir_.is_live()) return;
  Method& target = original.current();
  if (target.handle_primitive != HandlePrimitive::kNone && call_through_handle(target, arguments))
    return;
  if (is_object_constructor(target)) return construct_object(target, arguments);
  if (has_intrinsic(target)) {
    compilation.assumptions.embed(target);
    if (const auto result = emit_intrinsic(*this, target, arguments)) {
      log_outcome({activation_, target, arguments, ir_.frequency()}, "intrinsic");
      return return_from_call(*result);
    }
    if (!ir_.is_live()) return;
  }
  const DirectCall call{activation_, target, arguments, ir_.frequency()};
  const char* refusal = compilation.inlining.refusal(call);
  log_outcome(call, refusal != nullptr ? refusal : "inlined");
  if (refusal != nullptr) return emit_call(target, Dispatch::kDirect, arguments);
  compilation.view.use_bytecode(target);
  compilation.inlining.count_inlined(call);
  Parser{compilation, compilation.analyses.of(target), this}.parse_call(arguments);
}

void Parser::emit_call(Method& target, Dispatch dispatch, Arguments arguments) {
  compilation.assumptions.embed(target);
  prepare_escape(arguments);
  Node* node = graph_.new_node(Op::kCall, type_of(target.result_kind), arguments);
  node->call = {&target, dispatch};
  node->state = state_in_call();
  node->facts = compilation.assumptions.declared_facts(
      *target.holder, classfile::result_descriptor(target.descriptor->text()));
  emit_throwing(node);
  return_from_call(node->type == Type::kVoid ? nullptr : node);
}

}  // namespace bromo::optimizer
