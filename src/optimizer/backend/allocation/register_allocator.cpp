// Decides what the registers hold at the start of each block, and reconciles the edges.
#include "optimizer/backend/allocation/register_allocator.h"

#include <algorithm>
#include <vector>

#include "optimizer/backend/allocation/block_allocator.h"
#include "optimizer/backend/allocation/stack_slots.h"

namespace bromo::optimizer::lir {
namespace {

class RegisterAllocator {
 public:
  RegisterAllocator(Function& function, RegisterMask allocatable)
      : function_{function},
        allocatable_{allocatable},
        next_uses_{function},
        hints_{function},
        blocks_{function, next_uses_, hints_, allocatable},
        weights_{function} {
    totals_.push_back({});
    for (const Block* block : function.blocks) {
      const auto calls = std::count_if(block->instructions.begin(), block->instructions.end(),
                                       [](const Instruction* each) { return each->is_call(); });
      totals_.push_back({totals_.back().instructions + block->instructions.size(),
                         totals_.back().calls + (calls != 0 ? block->frequency : 0.0)});
    }
    retry_budget_ = totals_.back().instructions + kSmallFunction;
  }

  void run() {
    allocate_range(0, static_cast<uint32_t>(function_.blocks.size()));
    for (Block* block : function_.blocks) {
      if (!is_merge(*block)) continue;
      for (Block* predecessor : block->predecessors) reconcile(*predecessor, *block);
    }
    assign_stack_slots(function_, next_uses_);
  }

 private:
  static constexpr size_t kSmallFunction = 1000;

  // A value that might start a block in a register.
  struct Candidate {
    Value value;
    Distance distance;
    Register preferred;
    bool is_clean;
  };

  // Of the edges into a merge: how often a value arrives in a register, and not at home as well.
  struct Weight {
    float in_register = 0;
    float dirty = 0;
  };

  // Over all the blocks before an index.
  struct Totals {
    size_t instructions = 0;
    double calls = 0;
  };

  static bool is_merge(const Block& block) {
    return block.predecessors.size() > 1 || !block.phis.empty();
  }

  void allocate_range(uint32_t first, uint32_t end) {
    for (uint32_t i = first; i < end;) {
      Block& block = *function_.blocks[i];
      blocks_.scan(block);
      if (block.is_loop_header()) {
        allocate_loop(block);
        i = block.loop->end;
        continue;
      }
      if (is_merge(block)) {
        enter_merge(block);
      } else if (i != 0 && !block.is_landing_pad) {
        block.at_entry = block.predecessors.front()->at_exit;
      }
      blocks_.allocate(block);
      ++i;
    }
  }

  // Only a pass over a loop tells what fits into the registers. If it ends otherwise than it began,
  // a second pass starts from that end, which moves the loads and shuffles out of the loop.
  void allocate_loop(Block& header) {
    const Loop& loop = *header.loop;
    enter_loop(header);
    blocks_.allocate(header);
    allocate_range(header.index + 1, loop.end);

    const Block& latch = hottest_predecessor(header, true);
    if (agrees_with(header, latch)) return;
    const size_t size = totals_[loop.end].instructions - totals_[header.index].instructions;
    if (!loop.is_innermost) {
      if (size > retry_budget_) return;
      retry_budget_ -= size;
    }
    blocks_.scan(header);
    enter_loop_as_it_ended(header, latch);
    blocks_.allocate(header);
    allocate_range(header.index + 1, loop.end);
  }

  static const Block& hottest_predecessor(const Block& block, bool backward) {
    const Block* best = nullptr;
    for (const Block* predecessor : block.predecessors) {
      if ((predecessor->index >= block.index) != backward) continue;
      if (best == nullptr || predecessor->frequency > best->frequency) best = predecessor;
    }
    return *best;
  }

  bool agrees_with(const Block& header, const Block& latch) const {
    for (const NextUse& use : next_uses_.live_in(header)) {
      const Register reg = header.at_entry.find(use.value);
      if (reg != latch.at_exit.find(use.value)) return false;
      if (header.at_entry.is_clean(reg) != latch.at_exit.is_clean(reg)) return false;
    }
    return std::all_of(header.phis.begin(), header.phis.end(), [&](const Phi& phi) {
      const Value input = phi.inputs[latch.phi_index];
      return function_[input].is_constant() || phi.location == latch.at_exit.find(input);
    });
  }

  void enter_loop(Block& header) {
    const Block& entry = hottest_predecessor(header, false);
    const double calls = totals_[header.loop->end].calls - totals_[header.index].calls;
    const bool often_calls = calls >= 0.5 * header.frequency;
    for (const Phi& phi : header.phis) {
      if (!phi.is_live) continue;
      const Distance distance = blocks_.first_use(phi.result);
      if (often_calls && distance >= kFar) continue;
      // A phi in memory costs a store as well as a load.
      candidates_.push_back({phi.result, std::min(distance / 4, kFar),
                             entry.at_exit.find(phi.inputs[entry.phi_index]), false});
    }
    for (const NextUse& use : next_uses_.live_in(header)) {
      const Register reg = entry.at_exit.find(use.value);
      if (often_calls || (use.distance >= kFar && reg == kHome)) continue;
      candidates_.push_back(
          {use.value, use.distance, reg, reg == kHome || entry.at_exit.is_clean(reg)});
    }
    assign_candidates(header);
  }

  void enter_loop_as_it_ended(Block& header, const Block& latch) {
    const RegisterFile& end = latch.at_exit;
    for (const NextUse& use : next_uses_.live_in(header)) {
      const Register reg = end.find(use.value);
      if (reg != kHome) candidates_.push_back({use.value, use.distance, reg, end.is_clean(reg)});
    }
    for (const Phi& phi : header.phis) {
      if (!phi.is_live) continue;
      const Value input = phi.inputs[latch.phi_index];
      const Register reg = function_[input].is_constant() ? phi.location : end.find(input);
      const Distance distance = blocks_.first_use(phi.result);
      if (reg == kHome || (phi.location == kHome && distance >= kFar)) continue;
      candidates_.push_back({phi.result, std::min(distance / 4, kFar), reg, false});
    }
    assign_candidates(header);
  }

  // A value keeps its register if it mostly arrives in one.
  void enter_merge(Block& block) {
    const Block& primary = hottest_predecessor(block, false);
    const float total = weigh_arrivals(block);
    for (const NextUse& use : next_uses_.live_in(block)) {
      const Weight weight = weights_[use.value];
      if (weight.in_register == 0) continue;
      const float needed = use.distance < kFar / 16 ? 0.4F : use.distance < kFar ? 0.6F : 0.9F;
      if (weight.in_register < needed * total && weight.dirty < 0.5F * total) continue;
      candidates_.push_back(
          {use.value, use.distance, primary.at_exit.find(use.value), weight.dirty <= 0.1F * total});
    }
    for (const Phi& phi : block.phis) {
      if (!phi.is_live) continue;
      const Distance distance = blocks_.first_use(phi.result);
      if (distance >= kFar / 16 && mostly_arrives_in_memory(block, phi, total)) continue;
      candidates_.push_back(
          {phi.result, distance / 2, primary.at_exit.find(phi.inputs[primary.phi_index]), false});
    }
    assign_candidates(block);
  }

  static float weight_of(const Block& predecessor) { return predecessor.frequency + 1e-9F; }

  float weigh_arrivals(const Block& block) {
    for (const NextUse& use : next_uses_.live_in(block)) weights_[use.value] = {};
    float total = 0;
    for (const Block* predecessor : block.predecessors) {
      if (predecessor->index >= block.index) continue;
      const RegisterFile& file = predecessor->at_exit;
      total += weight_of(*predecessor);
      for (const Register reg : RegistersIn{file.occupied}) {
        weights_[file.values[reg]].in_register += weight_of(*predecessor);
        if (!file.is_clean(reg)) weights_[file.values[reg]].dirty += weight_of(*predecessor);
      }
    }
    return total;
  }

  bool mostly_arrives_in_memory(const Block& block, const Phi& phi, float total) const {
    float in_memory = 0;
    for (const Block* predecessor : block.predecessors) {
      const Value input = phi.inputs[predecessor->phi_index];
      const Register reg = predecessor->at_exit.find(input);
      if (!function_[input].is_constant() && (reg == kHome || predecessor->at_exit.is_clean(reg))) {
        in_memory += weight_of(*predecessor);
      }
    }
    return in_memory >= 0.5F * total;
  }

  void keep_nearest_candidates() {
    std::sort(candidates_.begin(), candidates_.end(), [](const Candidate& a, const Candidate& b) {
      return a.distance != b.distance ? a.distance < b.distance : a.value < b.value;
    });
    RegisterMask free = allocatable_;
    std::erase_if(candidates_, [&](const Candidate& candidate) {
      const Register reg = first_in(free & bank_of(function_[candidate.value].type));
      free &= ~mask_of(reg);
      return reg == kNoRegister;
    });
  }

  void assign_candidates(Block& block) {
    keep_nearest_candidates();
    RegisterFile& file = block.at_entry;
    file = {};
    std::erase_if(candidates_, [&](const Candidate& candidate) {
      if ((mask_of(candidate.preferred) & ~file.occupied) == 0) return false;
      file.put(candidate.preferred, candidate.value, candidate.is_clean);
      return true;
    });
    for (const Candidate& candidate : candidates_) {
      const RegisterMask free =
          allocatable_ & bank_of(function_[candidate.value].type) & ~file.occupied;
      const Register preferred = hints_.choose(candidate.value, free);
      file.put(preferred != kNoRegister ? preferred : first_in(free), candidate.value,
               candidate.is_clean);
    }
    candidates_.clear();
    for (Phi& phi : block.phis) phi.location = file.find(phi.result);
    for (const Register reg : RegistersIn{file.occupied}) {
      if (block.is_loop_header()) {
        hints_.force(file.values[reg], reg);
      } else {
        hints_.note_assignment(file.values[reg], reg);
      }
    }
  }

  void reconcile(Block& from, const Block& to) {
    BROMO_CHECK(from.successors.size() == 1);
    for (const NextUse& use : next_uses_.live_in(to)) {
      const Register source = from.at_exit.find(use.value);
      const Register target = to.at_entry.find(use.value);
      if (target != kHome && target != source) {
        from.exit_moves.push_back({use.value, use.value, source, target});
      }
      const bool needs_home = target == kHome || to.at_entry.is_clean(target);
      if (needs_home && source != kHome && !from.at_exit.is_clean(source)) {
        from.exit_moves.push_back({use.value, use.value, source, kHome});
      }
    }
    for (const Phi& phi : to.phis) {
      if (!phi.is_live) continue;
      const Value input = phi.inputs[from.phi_index];
      from.exit_moves.push_back({input, phi.result, from.at_exit.find(input), phi.location});
    }
  }

  Function& function_;
  const RegisterMask allocatable_;
  NextUses next_uses_;
  RegisterHints hints_;
  BlockAllocator blocks_;
  ValueMap<Weight> weights_;
  std::vector<Candidate> candidates_;
  std::vector<Totals> totals_;
  size_t retry_budget_;  // In instructions. It keeps nested second passes from multiplying.
};

}  // namespace

void allocate_registers(Function& function, RegisterMask allocatable) {
  RegisterAllocator{function, allocatable}.run();
  if (kAssertions) check_allocation(function);
}

}  // namespace bromo::optimizer::lir
