// Chooses between an intrinsic's nodes and its leaf function. Nodes go first.
#include "optimizer/builder/intrinsics.h"

#include "optimizer/builder/intrinsics/invocation.h"

namespace bromo::optimizer {
namespace {

const GraphIntrinsic* find_graph_intrinsic(const Method& method) {
  for (const auto table :
       {array_intrinsics(), class_intrinsics(), number_intrinsics(), object_intrinsics(),
        string_intrinsics(), unsafe_intrinsics(), vector_arithmetic_intrinsics(),
        vector_lane_intrinsics(), vector_memory_intrinsics()}) {
    const auto found = std::ranges::find(table, method.intrinsic, &GraphIntrinsic::intrinsic);
    if (found != table.end()) return &*found;
  }
  return nullptr;
}

}  // namespace

void Invocation::return_if(Test test, float probability, FunctionRef<Node*()> result) const {
  const Fork fork = ir.fork(test, probability);
  if (fork.if_true != nullptr) {
    ir.continue_in(fork.if_true);
    parser.return_from_call(result());
  }
  ir.continue_in(fork.if_false);
}

bool has_intrinsic(Method& method) {
  if (method.intrinsic == Intrinsic::kNone) return false;
  // A tool has to see the method itself run, or has changed what the method does.
  if (method.probes != nullptr || method.original().is_obsolete) return false;
  return find_graph_intrinsic(method) != nullptr || codegen::find_leaf_method(method) != nullptr;
}

std::optional<Node*> emit_intrinsic(Parser& parser, Method& method, Arguments arguments) {
  const Invocation call{parser, method, arguments};
  const GraphIntrinsic* intrinsic = find_graph_intrinsic(method);
  if (intrinsic == nullptr) return call_leaf_method(call, *codegen::find_leaf_method(method));
  if (intrinsic->can_fail && parser.has_deoptimized(DeoptReason::kIntrinsic)) return kDeclined;
  return intrinsic->emit(call);
}

}  // namespace bromo::optimizer
