// Expands what is left of the Vector API's objects: a kBoxVector into the allocation of an array
// and its wrapper, and a kUnboxVector into a load from that array. A mask's array has booleans.
#include "optimizer/folding/vector_emitter.h"
#include "optimizer/passes/passes.h"

namespace bromo::optimizer {
namespace {

Node* allocate(Emitter& ir, const Node& box, Op op, std::initializer_list<Node*> inputs) {
  Node* object = ir.graph.new_node(op, Type::kRef, inputs);
  object->state = box.state;
  object->facts = Facts::exactly(*object->input(0)->klass);
  return ir.insert(object);
}

Node* expand_box(Emitter& ir, const Node& box) {
  VectorEmitter vectors{ir};
  Node* value = box.input(2);
  if (is_mask(value->type)) value = vectors.booleans_of(value);
  Node* array = allocate(ir, box, Op::kNewArray,
                         {box.input(1), ir.graph.int_constant(lane_count(value->type))});
  vectors.store(Access::of_element(lane_kind(value->type)), array, ir.graph.int_constant(0), value);
  Node* object = allocate(ir, box, Op::kNew, {box.input(0)});
  ir.store(Access::of_field(*box.payload), object, nullptr, array);
  ir.insert(ir.graph.new_publication_fence());
  return object;
}

Node* expand_unbox(Emitter& ir, const Node& unbox) {
  VectorEmitter vectors{ir};
  const Type type =
      is_mask(unbox.type) ? vector_of(ValueKind::kByte, lane_count(unbox.type)) : unbox.type;
  Node* array =
      ir.graph.new_node(Op::kLoad, Type::kRef, {unbox.input(0), ir.graph.int_constant(0)});
  array->access = Access::of_field(*unbox.payload);
  array->facts.non_null = true;
  Node* value = vectors.load(type, Access::of_element(lane_kind(type)), ir.insert(array),
                             ir.graph.int_constant(0));
  return is_mask(unbox.type) ? vectors.mask_of_booleans(unbox.type, value) : value;
}

}  // namespace

void expand_vector_boxes(Graph& graph) {
  std::optional<Emitter> ir;
  for (const Block* block : graph.blocks()) {
    for (Node* node : block->nodes()) {
      if (!node->is(Op::kBoxVector) && !node->is(Op::kUnboxVector)) continue;
      if (!ir) ir.emplace(graph);
      ir->move_before(node);
      Graph::replace(node,
                     node->is(Op::kBoxVector) ? expand_box(*ir, *node) : expand_unbox(*ir, *node));
    }
  }
}

}  // namespace bromo::optimizer
