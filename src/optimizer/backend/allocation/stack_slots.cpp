// A phi shares a slot with those of its inputs that are never live at the same time, so a variable
// that stays in memory is not copied on every edge. Such groups then reuse slots by linear scan.
#include "optimizer/backend/allocation/stack_slots.h"

#include <algorithm>
#include <vector>

namespace bromo::optimizer::lir {
namespace {

// Half open.
struct Range {
  uint32_t start;
  uint32_t end;
};

using Ranges = ArenaVector<Range>;

bool overlap(const Ranges& few, const Ranges& many) {
  if (few.size() > many.size()) return overlap(many, few);
  return std::any_of(few.begin(), few.end(), [&](Range range) {
    const auto next = std::partition_point(many.begin(), many.end(),
                                           [&](Range other) { return other.end <= range.start; });
    return next != many.end() && next->start < range.end;
  });
}

class SlotAssigner {
 public:
  SlotAssigner(Function& function, NextUses& next_uses)
      : function_{function}, next_uses_{next_uses}, spills_{function} {}

  void run() {
    for (const Block* block : function_.blocks) find_spills(*block);
    if (spilled_.empty()) return;
    for (Block* block : function_.blocks) place_stores(*block);
    uint32_t position = 0;
    for (const Block* block : function_.blocks) position = add_ranges(*block, position);
    group_phis();
    scan_groups();
  }

 private:
  struct Spill {
    Ranges* ranges = nullptr;  // Null if the value needs no slot. A leader has its whole group's.
    Value leader = Value::kNone;
    float store_frequency = 0;
    bool is_memory_phi = false;
    uint32_t end_in_block = 0;
  };

  void need_slot(Value value) {
    if (spills_[value].ranges != nullptr) return;
    spills_[value].ranges = function_.arena.make<Ranges>(ArenaAllocator<Range>{function_.arena});
    spills_[value].leader = value;
    spilled_.push_back(value);
  }

  void find_spills(const Block& block) {
    for (const Phi& phi : block.phis) {
      if (!phi.is_live || phi.location != kHome) continue;
      need_slot(phi.result);
      spills_[phi.result].is_memory_phi = true;
    }
    for (const auto* moves : {&block.moves, &block.exit_moves}) {
      for (const Move& move : *moves) {
        if (!move.is_spill()) continue;
        need_slot(move.target);
        spills_[move.target].store_frequency += block.frequency;
      }
    }
  }

  bool is_best_stored_at_definition(Value value) const {
    const Spill& spill = spills_[value];
    return spill.is_memory_phi ||
           spill.store_frequency >= 0.9F * next_uses_.defining_block(value).frequency;
  }

  void place_stores(Block& block) {
    const auto is_replaced = [&](const Move& move) {
      if (!move.is_spill() || !is_best_stored_at_definition(move.target)) return false;
      function_[move.target].is_stored_at_definition = true;
      return true;
    };
    std::erase_if(block.moves, is_replaced);
    std::erase_if(block.exit_moves, is_replaced);
    for (const Phi& phi : block.phis) {
      if (spills_[phi.result].is_memory_phi) function_[phi.result].is_stored_at_definition = true;
    }
  }

  // A position is the gap after an instruction, where its result may be stored.
  uint32_t add_ranges(const Block& block, uint32_t start) {
    const auto count = static_cast<uint32_t>(block.instructions.size());
    const uint32_t end = start + count + 1;
    const auto use_until = [&](Value value, uint32_t position) {
      spills_[value].end_in_block = std::max(spills_[value].end_in_block, position);
    };
    for (const NextUse& use : next_uses_.live_out(block)) use_until(use.value, end);
    const uint32_t stamp = function_.new_visit_stamp();
    for (uint32_t i = count; i-- > 0;) {
      const Instruction& instruction = *block.instructions[i];
      const uint32_t after = start + i + 1;
      add_range(instruction.result, after);
      for (const Operand& operand : instruction.operands) use_until(operand.value, after);
      for_each_new_state_value(instruction.state, stamp,
                               [&](Value value) { use_until(value, after); });
    }
    for (const Phi& phi : block.phis) add_range(phi.result, start);
    for (const NextUse& use : next_uses_.live_in(block)) add_range(use.value, start);
    return end;
  }

  void add_range(Value value, uint32_t start) {
    Ranges* ranges = spills_[value].ranges;
    if (ranges == nullptr) return;
    const uint32_t end = std::max(spills_[value].end_in_block, start + 1);
    if (!ranges->empty() && ranges->back().end == start) {
      ranges->back().end = end;
    } else {
      ranges->push_back({start, end});
    }
  }

  Value leader_of(Value value) {
    while (spills_[value].leader != value) {
      Value& leader = spills_[value].leader;
      value = leader = spills_[leader].leader;
    }
    return value;
  }

  void group_phis() {
    struct Copy {
      Value source;
      Value target;
      float frequency;
    };
    std::vector<Copy> copies;
    for (const Block* block : function_.blocks) {
      for (const Move& move : block->exit_moves) {
        if (move.source == move.target || move.to != kHome) continue;
        if (spills_[move.source].ranges == nullptr) continue;
        copies.push_back({move.source, move.target, block->frequency});
      }
    }
    std::sort(copies.begin(), copies.end(),
              [](const Copy& a, const Copy& b) { return a.frequency > b.frequency; });
    for (const Copy& copy : copies) try_to_group(leader_of(copy.source), leader_of(copy.target));
  }

  void try_to_group(Value small, Value large) {
    if (spills_[small].ranges->size() > spills_[large].ranges->size()) std::swap(small, large);
    Ranges& ranges = *spills_[large].ranges;
    if (small == large || overlap(*spills_[small].ranges, ranges)) return;
    for (const Range range : *spills_[small].ranges) {
      ranges.insert(std::partition_point(ranges.begin(), ranges.end(),
                                         [&](Range other) { return other.start < range.start; }),
                    range);
    }
    spills_[small].leader = large;
  }

  void scan_groups() {
    std::vector<Value> leaders;
    for (const Value value : spilled_) {
      if (leader_of(value) == value) leaders.push_back(value);
    }
    std::sort(leaders.begin(), leaders.end(), [&](Value a, Value b) {
      return spills_[a].ranges->front().start < spills_[b].ranges->front().start;
    });
    // For each size, a heap of the slots by when they are free again.
    std::array<std::vector<std::pair<uint32_t, uint32_t>>, 4> heaps;
    const auto later = [](const auto& a, const auto& b) { return a > b; };
    for (const Value leader : leaders) {
      const Ranges& ranges = *spills_[leader].ranges;
      const uint32_t words = bytes_on_stack(function_[leader].type) / sizeof(uint64_t);
      auto& slots = heaps[std::countr_zero(words)];
      if (!slots.empty() && slots.front().first <= ranges.front().start) {
        std::pop_heap(slots.begin(), slots.end(), later);
      } else {
        slots.emplace_back(0, function_.slot_count += words);
      }
      slots.back().first = ranges.back().end;
      function_[leader].slot = slots.back().second;
      std::push_heap(slots.begin(), slots.end(), later);
    }
    for (const Value value : spilled_) function_[value].slot = function_[leader_of(value)].slot;
  }

  Function& function_;
  NextUses& next_uses_;
  ValueMap<Spill> spills_;
  std::vector<Value> spilled_;
};

// A copy into a phi's slot is not needed where its input has been stored into the same one.
void read_shared_slots_in_place(Function& function) {
  for (Block* block : function.blocks) {
    for (Move& move : block->exit_moves) {
      if (move.to != kHome || move.from == kHome) continue;
      const ValueInfo& source = function[move.source];
      const bool is_stored = source.is_stored_at_definition || block->at_exit.is_clean(move.from);
      if (is_stored && source.slot == function[move.target].slot) move.from = kHome;
    }
  }
}

}  // namespace

void assign_stack_slots(Function& function, NextUses& next_uses) {
  SlotAssigner{function, next_uses}.run();
  read_shared_slots_in_place(function);
}

}  // namespace bromo::optimizer::lir
