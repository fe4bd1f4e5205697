// Calls the intrinsics that are C++ functions (codegen/intrinsics).
#include "classfile/descriptor.h"
#include "optimizer/builder/intrinsics/invocation.h"

namespace bromo::optimizer {
namespace {

// Calls the method through its entry, which knows how to give the leaf function a frame.
void call_real_method(const Invocation& call) {
  if (call.ir.is_live()) call.parser.emit_call(call.method, Dispatch::kDirect, call.arguments);
}

}  // namespace

IntrinsicResult call_leaf_method(const Invocation& call, const codegen::LeafMethod& leaf) {
  const Type type = type_of(call.method.result_kind);
  const bool gives_word = leaf.may_decline && type != Type::kRef;
  Node* node = call.graph.new_node(
      Op::kCallLeaf, gives_word ? Type::kLong : type,
      call.arguments.first(call.arguments.size() - leaf.ignored).last(leaf.arity));
  const Location written = leaf.writes == codegen::Writes::kHeap ? Location::kAny : Location::kNone;
  node->function = call.graph.arena.make<Function>(call.name().data(), leaf.function,
                                                   Effects{Location::kAny, written});
  if (type == Type::kRef)
    node->facts = call.assumptions.declared_facts(
        *call.method.holder, classfile::result_descriptor(call.method.descriptor->text()));
  call.ir.emit(node);
  if (!leaf.may_decline) return type == Type::kVoid ? kDone : node;

  const Test is_done = gives_word
                           ? Test{Condition::kGreaterEqual, node, call.graph.long_constant(0)}
                           : Test{Condition::kNotEqual, node, call.graph.null()};
  Node* result = type == Type::kVoid ? nullptr : call.ir.convert(type, node);
  if (!call.parser.has_deoptimized(DeoptReason::kIntrinsic)) {
    call.require(is_done);
    return result;
  }
  // The leaf function has declined here before, so the real method is compiled as a second way.
  const Fork fork = call.ir.fork(is_done, 0.9F);
  call.ir.continue_in(fork.if_true);
  call.parser.return_from_call(result);
  call.ir.continue_in(fork.if_false);
  if (gives_word) {
    Node* needs_frame = call.graph.long_constant(raw(codegen::LeafResult::kNeedsFrame));
    const Fork why = call.ir.fork({Condition::kEqual, node, needs_frame}, 0.1F);
    call.ir.continue_in(why.if_true);
    call_real_method(call);
    call.ir.continue_in(why.if_false);
  } else {
    call_real_method(call);
  }
  return kDeclined;
}

}  // namespace bromo::optimizer
