// Objects as constants, and those of their fields that never change.
#pragma once

#include "optimizer/analysis/assumptions.h"
#include "optimizer/folding/emitter.h"
#include "optimizer/view/vm_view.h"

namespace bromo::optimizer {

class Constants final : public ConstantReader {
 public:
  Constants(Thread& thread, VmView& view, Assumptions& assumptions, Graph& graph)
      : thread_{thread},
        view_{view},
        assumptions_{assumptions},
        graph_{graph},
        stable_dimensions_{graph} {}

  // There is one node for each object, so different constants are different objects. `object` is
  // null or has come from the VmView.
  Node* node_of(Ref object);
  Node* mirror_of(Class& type);
  // Null unless the node is a kObject. The result is stale after the next safepoint.
  Ref object_of(const Node* node) const {
    return node->is(Op::kObject) ? graph_.objects[node->object.index].peek() : Ref{};
  }

  Node* read_constant(const Node& load) override;

 private:
  Node* read(Ref object, size_t offset, ValueKind kind, const Field* field, VmView::Zero zero);
  Node* read_stable(Ref object, size_t offset, ValueKind kind, const Field* field,
                    size_t dimensions);
  bool never_changes(const Field& field);
  Node* read_field(Ref object, const Field& field);
  Node* read_element(Ref array, const Node& load);
  Node* read_call_site(Ref site, const Field& target);

  Thread& thread_;
  VmView& view_;
  Assumptions& assumptions_;
  Graph& graph_;
  ArenaVector<Node*> nodes_{graph_.arena};
  // By constant array: how many levels of its elements keep their first value that is not zero.
  NodeMap<uint8_t> stable_dimensions_;
};

}  // namespace bromo::optimizer
