// What the code of an intrinsic is given, and where each is listed.
#pragma once

#include "codegen/leaf_methods.h"
#include "optimizer/builder/intrinsics.h"

namespace bromo::optimizer {

using IntrinsicResult = std::optional<Node*>;
inline constexpr IntrinsicResult kDone{nullptr};
inline constexpr IntrinsicResult kDeclined;

struct Invocation {
  // The receiver is argument 0.
  Node* operator[](size_t index) const { return arguments[index]; }
  std::string_view name() const { return method.name->text(); }

  // If the test fails, the real method runs instead, and this call site stops using the intrinsic.
  // So nothing may have had an effect yet.
  void require(Test test) const { parser.guard(test, DeoptReason::kIntrinsic); }
  void require_not_null(Node* object) const {
    require({Condition::kNotEqual, object, graph.null()});
  }

  // Where the test holds, ends the call with what `result` emits. Goes on where it fails.
  void return_if(Test test, float probability, FunctionRef<Node*()> result) const;

  // The class of an object, as far as it is known.
  Class* type_of(Node* object) const { return ir.facts_of(object).klass; }
  // The class that a constant mirror stands for, or null.
  static Class* mirrored(const Node* mirror) {
    return mirror->is(Op::kObject) ? mirror->object.mirrored : nullptr;
  }

  Parser& parser;
  Method& method;
  Arguments arguments;
  Graph& graph = parser.compilation.graph;
  FlowBuilder& ir = parser.compilation.ir;
  VmView& view = parser.compilation.view;
  Constants& constants = parser.compilation.constants;
  Assumptions& assumptions = parser.compilation.assumptions;
};

// An intrinsic that becomes nodes of the graph.
struct GraphIntrinsic {
  Intrinsic intrinsic;
  IntrinsicResult (*emit)(const Invocation& call);
  // If not, the intrinsic is used even where another has failed at the same call site.
  bool can_fail = true;
};

std::span<const GraphIntrinsic> array_intrinsics();
std::span<const GraphIntrinsic> class_intrinsics();
std::span<const GraphIntrinsic> number_intrinsics();
std::span<const GraphIntrinsic> object_intrinsics();
std::span<const GraphIntrinsic> string_intrinsics();
std::span<const GraphIntrinsic> unsafe_intrinsics();
std::span<const GraphIntrinsic> vector_arithmetic_intrinsics();
std::span<const GraphIntrinsic> vector_lane_intrinsics();
std::span<const GraphIntrinsic> vector_memory_intrinsics();

struct UnsafePlace {
  Access access;
  Node* base;
  Node* index;
  Facts facts;  // Of the value that the place holds.
};

// Where a base that may be null and an offset lead. If the access may fault, the next one is
// guarded.
UnsafePlace locate_unsafe(const Invocation& call, Node* object, Node* offset, ValueKind kind,
                          Ordering ordering);

IntrinsicResult call_leaf_method(const Invocation& call, const codegen::LeafMethod& leaf);

}  // namespace bromo::optimizer
