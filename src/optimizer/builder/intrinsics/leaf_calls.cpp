// Calls the intrinsics that are C++ functions (codegen/intrinsics).
#include "classfile/descriptor.h"
#include "codegen/intrinsics/intrinsics.h"
#include "optimizer/builder/intrinsics/invocation.h"

namespace bromo::optimizer {

IntrinsicResult call_leaf_method(const Invocation& call) {
  const codegen::LeafMethod& leaf = *codegen::find_intrinsic(call.method);
  const Type type = type_of(call.method.result_kind);
  const bool gives_word = leaf.may_decline && type != Type::kRef;
  Node* node = call.graph.new_node(Op::kCallLeaf, gives_word ? Type::kLong : type,
                                   call.arguments.last(leaf.arity));
  const Location written = leaf.writes == codegen::Writes::kHeap ? Location::kAny : Location::kNone;
  node->function = call.graph.arena.make<Function>(leaf.name.data(), leaf.function,
                                                   Effects{Location::kAny, written});
  if (type == Type::kRef)
    node->facts = call.assumptions.declared_facts(
        *call.method.holder, classfile::result_descriptor(call.method.descriptor->text()));
  call.ir.emit(node);
  if (!leaf.may_decline) return type == Type::kVoid ? kDone : node;
  if (!gives_word) {
    call.require_not_null(node);
    return node;
  }
  call.require({Condition::kGreaterEqual, node, call.graph.long_constant(0)});
  return type == Type::kVoid ? kDone : call.ir.convert(type, node);
}

}  // namespace bromo::optimizer
