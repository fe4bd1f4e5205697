#include "optimizer/backend/backend.h"

#include <algorithm>

#include "optimizer/backend/allocation/register_allocator.h"
#include "optimizer/backend/emission/emitter.h"
#include "optimizer/backend/selection/paired_accesses.h"
#include "optimizer/backend/selection/selector.h"
#include "optimizer/backend/selection/shared_addresses.h"

namespace bromo::optimizer {
namespace {

// The words of the template frame that must outlast the reading of its slots.
uint32_t adopted_slots(const Graph& graph) {
  if (graph.osr_bci == kNotOsr) return 0;
  uint32_t slots = 0;
  for (const Node* node : graph.entry()->nodes()) {
    if (node->is(Op::kParameter)) slots = std::max(slots, node->slot + 1);
  }
  return sizeof(TemplateFrame) / kSlotBytes + slots;
}

}  // namespace

GeneratedCode generate_code(Graph& graph, Tier tier) {
  const TargetDescription& target = target_description();
  if (!target.has_complex_addresses) {
    share_addresses(graph);
    pair_accesses(graph);
  }
  Lowering lowering{graph};
  const auto selector = machine::Selector::make(lowering, target);
  lowering.run([&](const Node& node) { selector->select(node); });

  lir::Function& function = lowering.function();
  function.slot_count = adopted_slots(graph);
  lir::order_blocks(function);
  lir::allocate_registers(function, target.allocatable_registers & ~lir::set_of(kFloatScratch));

  GeneratedCode code;
  code.classes.assign(graph.classes.begin(), graph.classes.end());
  const auto masm = std::make_shared<codegen::JavaMasm>();
  machine::CodeEmitter::make(lowering, *masm, code)->run(tier);
  code.instructions = {masm, &masm->code()};
  code.constants = lowering.take_constants();
  return code;
}

}  // namespace bromo::optimizer
