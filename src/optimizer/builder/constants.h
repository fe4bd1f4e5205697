// Objects as constants, and those of their fields that never change.
#pragma once

#include "optimizer/builder/assumptions.h"
#include "optimizer/ir/emitter.h"

namespace bromo::optimizer {

class Constants final : public ConstantReader {
 public:
  Constants(Thread& thread, Graph& graph, Assumptions& assumptions)
      : thread_{thread}, graph_{graph}, assumptions_{assumptions}, stable_dimensions_{graph} {}

  // One node for each object, so that different constants are different objects. It may be null.
  Node* node_of(Ref object);
  Node* mirror_of(Class& type);
  // Null unless the node is a kObject. The result is stale after the next safepoint.
  Ref object_of(const Node* node) const {
    return node->is(Op::kObject) ? graph_.objects[node->number].peek() : Ref{};
  }

  Node* read_constant(const Node& load) override;

 private:
  Node* read(Ref object, size_t offset, ValueKind kind);
  Node* read_stable(Ref object, size_t offset, ValueKind kind, size_t dimensions);
  Node* read_field(Ref object, const Field& field);
  Node* read_element(Ref array, const Node& load);
  Node* read_call_site(Ref site);

  Thread& thread_;
  Graph& graph_;
  Assumptions& assumptions_;
  ArenaVector<Node*> nodes_{graph_.arena};
  // How many levels of an array's elements keep their first value that is not zero.
  NodeMap<uint8_t> stable_dimensions_;
};

}  // namespace bromo::optimizer
