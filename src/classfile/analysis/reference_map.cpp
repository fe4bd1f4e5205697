// A slot is in the map if every path that fits the frame leaves a reference there. That includes
// locals that are never read again: programs rely on such locals to hold a file lock or a logger.
#include "classfile/analysis/reference_map.h"

#include "classfile/analysis/slot_flow.h"

namespace bromo::classfile {
namespace {

bool fits_frame(std::span<const SlotValue> slots, SlotReader read_slot) {
  for (uint32_t slot = 0; slot < slots.size(); ++slot) {
    if (!is_return_address(slots[slot])) continue;
    if (static_cast<Bci>(read_slot(slot)) != return_bci(slots[slot])) return false;
  }
  return true;
}

}  // namespace

ReferenceMap reference_map_at(Arena& arena, const MethodBody& method, Bci bci,
                              SlotReader read_slot) {
  const ControlFlow flow{arena, method, ControlFlow::EdgesOnly{}};
  const Liveness liveness{arena, flow};
  const SlotFlow slot_flow{arena, flow, liveness};
  const SlotSet live = liveness.live_at(bci);
  const uint32_t local_count = method.code.max_locals;

  const SlotFlow::Context* first = slot_flow.first_context(flow.index_at(bci));
  BROMO_CHECK(first != nullptr);
  ReferenceMap map{{arena, local_count + method.code.max_stack}, 0, first->next != nullptr};
  bool has_fit = false;
  for (const SlotFlow::Context* context = first; context != nullptr; context = context->next) {
    const SlotFlow::Context state = slot_flow.advance(*context, bci);
    const std::span<SlotValue> slots = state.slots.first(local_count + state.stack_depth);
    for (uint32_t local = 0; local < local_count; ++local) {
      slots[local] = without_dead_address(slots[local], live.contains(local));
    }
    if (map.depends_on_frame && !fits_frame(slots, read_slot)) continue;

    // Contexts that fit the same frame return to the same places, so none needs a slot that
    // another lacks.
    for (uint32_t slot = 0; slot < slots.size(); ++slot) {
      if (slots[slot] != SlotValue::kReference) {
        map.references.remove(slot);
      } else if (!has_fit) {
        map.references.add(slot);
      }
    }
    map.stack_depth = state.stack_depth;
    has_fit = true;
  }
  BROMO_CHECK(has_fit);
  return map;
}

}  // namespace bromo::classfile
