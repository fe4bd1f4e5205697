// The two ways into a graph: by a call, and from a template frame that is in a loop.
#include "optimizer/builder/builder.h"

#include <algorithm>

#include "classfile/descriptor.h"
#include "optimizer/analysis/osr_frame.h"
#include "optimizer/builder/parser.h"

namespace bromo::optimizer {
namespace {

Node* add_parameter(Graph& graph, uint32_t slot, Type type) {
  Node* parameter = Graph::append(graph.entry(), graph.new_node(Op::kParameter, type));
  parameter->slot = slot;
  return parameter;
}

// Visits the slot, type and facts of each argument.
template <typename Visit>
void for_each_argument(Compilation& compilation, Visit visit) {
  const Method& method = *compilation.graph.method;
  uint32_t slot = 0;
  if (!method.is_static()) {
    Facts receiver = Facts::instance_of(method.holder);
    receiver.non_null = true;
    visit(slot++, Type::kRef, receiver);
  }
  for (const std::string_view descriptor : classfile::Parameters{method.descriptor->text()}) {
    const ValueKind kind = classfile::kind_of(descriptor);
    // The verifier lets any int pass as a narrower argument.
    visit(slot, type_of(kind),
          kind == ValueKind::kReference
              ? compilation.assumptions.declared_facts(*method.holder, descriptor)
              : Facts::of(type_of(kind)));
    slot += slot_count(kind);
  }
}

void build_from_call(Compilation& compilation, MethodAnalysis& analysis) {
  Graph& graph = compilation.graph;
  ArenaVector<Node*> arguments{graph.arena};
  for_each_argument(compilation, [&](uint32_t slot, Type type, const Facts& facts) {
    arguments.push_back(add_parameter(graph, slot, type));
    arguments.back()->facts = facts;
  });
  Parser{compilation, analysis}.parse_call(arguments);
}

bool has_copies(const classfile::ControlFlow& flow, Bci start) {
  return std::ranges::count(flow.blocks(), start, &BasicBlock::start) > 1;
}

void build_from_loop(Compilation& compilation, MethodAnalysis& analysis) {
  Graph& graph = compilation.graph;
  const auto header = static_cast<Bci>(graph.osr_bci);
  const OsrFrame frame = describe_osr_frame(graph.arena, analysis, header);
  const std::span<Use> slots = graph.arena.make_array<Use>(frame.slots.size());
  for (uint32_t slot = 0; slot < slots.size(); ++slot) {
    if (frame.slots[slot] != Type::kVoid)
      slots[slot] = add_parameter(graph, slot, frame.slots[slot]);
  }
  for_each_argument(compilation, [&](uint32_t slot, Type /*type*/, const Facts& facts) {
    if (slots[slot] != nullptr && !frame.assigned.contains(slot)) slots[slot]->facts = facts;
  });
  Parser{compilation, analysis}.parse_from_loop(header, slots, frame.lock_count);
}

}  // namespace

Findings build_graph(Thread& thread, Graph& graph, Transcript* transcript, const Plan& plan) {
  if (is_object_constructor(*graph.method)) return {"it has an entry of its own"};
  Compilation compilation{thread, graph, transcript, plan};
  MethodAnalysis& analysis = compilation.analyses.of(*graph.method);
  if (const char* bailout_reason = analysis.bailout_reason()) return {bailout_reason};
  if (graph.osr_bci != kNotOsr && has_copies(analysis.flow, static_cast<Bci>(graph.osr_bci)))
    return {"its running loop is in a subroutine with several callers"};
  compilation.view.use_bytecode(*graph.method);
  if (graph.osr_bci == kNotOsr) {
    build_from_call(compilation, analysis);
  } else {
    build_from_loop(compilation, analysis);
  }
  if (compilation.inlining.must_start_again())
    return {.better_benefit = compilation.inlining.better_benefit()};
  if (compilation.is_over_budget()) return {"it is too large"};
  graph.analyze();
  return {.unprofiled_share = compilation.contexts.unknown_share()};
}

}  // namespace bromo::optimizer
