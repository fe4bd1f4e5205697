// Expands each kBox that escape analysis has left into what `valueOf` does: a load from the cache
// of small values, or an allocation.
#include <algorithm>

#include "optimizer/folding/emitter.h"
#include "optimizer/passes/passes.h"

namespace bromo::optimizer {
namespace {

Node* add(Graph& graph, Block* block, Op op, Type type, std::initializer_list<Node*> inputs) {
  return Graph::append(block, graph.new_node(op, type, inputs));
}

Node* load_cached(Graph& graph, Block* block, const Node& box, Node* index) {
  if (index->type != Type::kInt) index = add(graph, block, Op::kConvert, Type::kInt, {index});
  Node* cached = add(graph, block, Op::kLoad, Type::kRef, {box.input(2), index});
  cached->access = Access::of_element(ValueKind::kReference);
  cached->facts = box.facts;
  return cached;
}

Node* allocate(Graph& graph, Block* block, const Node& box) {
  Node* object = add(graph, block, Op::kNew, Type::kRef, {box.input(0)});
  object->state = box.state;
  object->facts = box.facts;
  add(graph, block, Op::kStore, Type::kVoid, {object, graph.int_constant(0), box.input(1)})
      ->access = Access::of_field(*box.box.field);
  Graph::append(block, graph.new_publication_fence());
  return object;
}

void expand(Graph& graph, Node* box) {
  Block* head = box->block;
  Block* join = graph.split_before(box);
  Node* value = box->input(1);
  Node* index = add(graph, head, Op::kAdd, value->type,
                    {value, graph.constant(value->type, -box->box.lowest_cached)});
  add(graph, head, Op::kBranch, Type::kVoid,
      {index, graph.constant(value->type, box->box.cached_count)})
      ->condition = Condition::kBelow;

  Block* hit = graph.new_block();
  Block* miss = graph.new_block();
  Node* phi = graph.new_node(Op::kPhi, Type::kRef,
                             {load_cached(graph, hit, *box, index), allocate(graph, miss, *box)});
  for (Block* arm : {hit, miss}) {
    arm->probability = 0.5F;
    Graph::add_edge(head, arm);
    graph.jump(arm, join);
  }
  phi->facts = box->facts;
  Graph::replace(box, Graph::prepend(join, phi));
}

}  // namespace

bool expand_boxes(Graph& graph) {
  ArenaVector<Node*> boxes{graph.arena};
  for (const Block* block : graph.blocks()) {
    for (Node* node : block->nodes()) {
      if (node->is(Op::kBox)) boxes.push_back(node);
    }
  }
  for (Node* box : boxes) expand(graph, box);
  if (boxes.empty()) return false;
  graph.analyze();
  // Whether the value's range decides between the cache and the allocation.
  const auto is_settled = [](const Node* box) {
    const Facts& value = box->input(1)->facts;
    return value.min == value.max || (value.min >= box->box.lowest_cached &&
                                      value.max < box->box.lowest_cached + box->box.cached_count);
  };
  return std::ranges::any_of(boxes, is_settled);
}

}  // namespace bromo::optimizer
