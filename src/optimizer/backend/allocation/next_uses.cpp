// Solves the next-use distances backwards, revisiting only blocks whose successors changed.
#include "optimizer/backend/allocation/next_uses.h"

#include <algorithm>

namespace bromo::optimizer::lir {
namespace {

constexpr uint32_t kNoBlock = ~uint32_t{0};
constexpr Distance kLoopExitLength = 4 * kFar;

// An edge taken once in n times is as long as n short blocks.
Distance length_of_edge(const Block& from, const Block& to) {
  if (to.loop_depth() < from.loop_depth()) return kLoopExitLength;
  if (from.successors.size() == 1) return kHere;
  constexpr float kShortBlock = 8;
  const float extra = kShortBlock * (from.frequency - to.frequency);
  if (extra <= 0) return kHere;
  return extra >= static_cast<float>(raw(kFar)) * to.frequency
             ? kFar
             : Distance{static_cast<uint32_t>(extra / to.frequency)};
}

}  // namespace

NextUses::NextUses(Function& function)
    : function_{function},
      blocks_{function.arena.make_array<BlockUses>(function.blocks.size())},
      definitions_{function, kNoBlock},
      set_{function.arena},
      places_{function} {
  set_.reserve(function.value_count());
  for (const Block* block : function.blocks) summarize(*block);
  for (bool again = true; again;) {
    again = false;
    for (size_t i = blocks_.size(); i-- > 0;) {
      if (!blocks_[i].is_stale || !update(*function.blocks[i])) continue;
      for (const Block* predecessor : function.blocks[i]->predecessors) {
        blocks_[predecessor->index].is_stale = true;
        again |= predecessor->index >= i;
      }
    }
  }
  BROMO_CHECK(blocks_.front().live_in.empty());  // Else a use lacks its definition.
}

void NextUses::add(Value value, Distance distance) {
  distance = std::min(distance, kNever);
  uint32_t& place = places_[value];
  if (place < set_.size() && set_[place].value == value) {
    set_[place].distance = std::min(set_[place].distance, distance);
  } else {
    place = static_cast<uint32_t>(set_.size());
    set_.push_back({value, distance});
  }
}

void NextUses::summarize(const Block& block) {
  clear_set();
  const uint32_t stamp = function_.new_visit_stamp();
  const auto use = [&](Value value, Distance distance) {
    if (definitions_[value] != block.index) add(value, distance);
  };
  for (const Phi& phi : block.phis) definitions_[phi.result] = block.index;
  Distance position = kHere;
  for (const Instruction* instruction : block.instructions) {
    for (const Operand& operand : instruction->operands) {
      use(operand.value, operand.policy == Policy::kAnywhere ? position + kFar : position);
    }
    for_each_new_state_value(instruction->state, stamp, [&](Value value) { use(value, kNever); });
    if (instruction->result != Value::kNone) definitions_[instruction->result] = block.index;
    position += length_of(*instruction);
  }
  const std::span<NextUse> own = function_.arena.make_array<NextUse>(set_.size());
  std::copy(set_.begin(), set_.end(), own.begin());
  blocks_[block.index].own = own;
  blocks_[block.index].length = position;
}

std::span<const NextUse> NextUses::live_out(const Block& block) {
  clear_set();
  for (const Block* successor : block.successors) {
    const Distance edge = length_of_edge(block, *successor);
    for (const NextUse& use : live_in(*successor)) add(use.value, use.distance + edge);
    for (const Phi& phi : successor->phis) {
      const Value input = phi.inputs[block.phi_index];
      if (!function_[input].is_constant()) add(input, kHere);
    }
  }
  return set_;
}

// Sets only grow and distances only shrink, so one sum tells whether anything changed.
bool NextUses::update(const Block& block) {
  BlockUses& uses = blocks_[block.index];
  uses.is_stale = false;
  live_out(block);
  for (NextUse& use : set_) use.distance = std::min(use.distance + uses.length, kNever);
  for (const NextUse& use : uses.own) add(use.value, use.distance);

  if (set_.size() > uses.capacity) {
    uses.capacity = set_.size();
    uses.live_in = {static_cast<NextUse*>(function_.arena.allocate(set_.size() * sizeof(NextUse))),
                    size_t{0}};
  }
  NextUse* live = uses.live_in.data();
  size_t count = 0;
  uint64_t checksum = 0;
  for (const NextUse& use : set_) {
    const uint32_t definition = definitions_[use.value];
    if (definition == block.index) continue;
    if (definition == kNoBlock && function_[use.value].is_constant() &&
        (block.loop == nullptr || use.distance >= kFar)) {
      continue;
    }
    live[count++] = use;
    checksum += raw(kNever - use.distance) + 1;
  }
  uses.live_in = {live, count};
  return std::exchange(uses.checksum, checksum) != checksum;
}

}  // namespace bromo::optimizer::lir
