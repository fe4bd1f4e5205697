// Emits a switch: a test for each case that takes most of what is left, then tables for dense
// stretches, under a search that halves the frequency at each step.
#include <algorithm>

#include "optimizer/backend/emission/emitter.h"

namespace bromo::optimizer::machine {

class CodeEmitter::SwitchEmitter {
 public:
  SwitchEmitter(CodeEmitter& emitter, const Instruction& instruction)
      : emitter_{emitter}, masm_{emitter.masm_}, key_{reg(instruction, 0)} {
    make_ranges(*instruction.node);
  }

  void run() { search(ranges_); }

 private:
  static constexpr size_t kLeastTableRanges = 8;
  static constexpr int64_t kEntriesPerRange = 8;

  // Consecutive keys with one target. The ranges of a search cover every key that can occur there.
  struct Range {
    int64_t low;
    int64_t high;
    const lir::Block* target;
    double weight;
  };
  using Ranges = std::span<Range>;

  void make_ranges(const Node& node) {
    const auto& successors = emitter_.block_->successors;
    std::vector<uint32_t> shares(successors.size());
    std::vector<uint32_t> successor_of_range;
    const auto add = [&](int64_t low, int64_t high, uint32_t successor) {
      if (low > high) return;
      if (!ranges_.empty() && ranges_.back().target == successors[successor]) {
        ranges_.back().high = high;
        return;
      }
      ranges_.push_back({low, high, successors[successor], 0});
      successor_of_range.push_back(successor);
      ++shares[successor];
    };
    int64_t next = INT32_MIN;
    for (const SwitchCase& each : node.cases) {
      add(next, int64_t{each.key} - 1, 0);
      add(each.key, each.key, each.successor);
      next = int64_t{each.key} + 1;
    }
    add(next, INT32_MAX, 0);
    // A share for every range keeps the search shallow where the profile has seen nothing.
    const double least =
        (emitter_.block_->frequency + 1e-20) / 64 / static_cast<double>(ranges_.size());
    for (size_t i = 0; i < ranges_.size(); ++i) {
      ranges_[i].weight = ranges_[i].target->frequency / shares[successor_of_range[i]] + least;
    }
  }

  Label& label_of(const Range& range) { return emitter_.label_of(*range.target); }

  static double weight_of(Ranges ranges) {
    double sum = 0;
    for (const Range& range : ranges) sum += range.weight;
    return sum;
  }

  void search(Ranges ranges) {
    if (ranges.size() == 1) return leave_for(ranges.front());
    if (ranges.size() == 3 && ranges[0].target == ranges[2].target) {
      jump_if_within(ranges[1]);
      return leave_for(ranges[0]);
    }
    const double total = weight_of(ranges);
    Range& heaviest = *std::max_element(ranges.begin(), ranges.end(),
                                        [](auto& a, auto& b) { return a.weight < b.weight; });
    const bool is_table = is_dense(ranges);
    if (ranges.size() > 2 && heaviest.weight > (is_table ? 0.7 : 0.4) * total &&
        tests_ahead_ < kMostTestsAhead) {
      ++tests_ahead_;
      jump_if_within(heaviest);
      return search(without(ranges, heaviest));
    }
    if (is_table) return emit_table(ranges);
    split(ranges, total);
  }

  // The keys of `gone` can no longer occur, so a neighbouring range takes them over.
  static Ranges without(Ranges ranges, Range& gone) {
    const auto place = ranges.begin() + (&gone - ranges.data());
    auto end = place + 1;
    if (place == ranges.begin()) return ranges.subspan(1);
    Range& before = *(place - 1);
    if (end != ranges.end()) {
      before.high = gone.high;
      if (end->target == before.target) {
        before.high = end->high;
        before.weight += end->weight;
        ++end;
      }
    }
    return {ranges.begin(), std::copy(end, ranges.end(), place)};
  }

  void split(Ranges ranges, double total) {
    size_t middle = 1;
    double below = ranges.front().weight;
    while (middle + 1 < ranges.size() && below + ranges[middle].weight / 2 < total / 2) {
      below += ranges[middle++].weight;
    }
    const int64_t pivot = ranges[middle].low;
    if (middle == 1) {
      jump_on_key(Predicate::kLess, pivot, label_of(ranges.front()));
      return search(ranges.subspan(1));
    }
    if (middle + 1 == ranges.size()) {
      jump_on_key(Predicate::kGreaterEqual, pivot, label_of(ranges.back()));
      return search(ranges.first(middle));
    }
    Label upper;
    jump_on_key(Predicate::kGreaterEqual, pivot, upper);
    ++pending_halves_;
    search(ranges.first(middle));
    --pending_halves_;
    masm_.bind(upper);
    search(ranges.subspan(middle));
  }

  void leave_for(const Range& range) {
    if (pending_halves_ == 0) return emitter_.jump_to(*range.target);
    masm_.jump(label_of(range));
  }

  void jump_on_key(Predicate predicate, int64_t bound, Label& target) {
    masm_.branch(predicate, Size::k32, key_, bound, target);
  }

  // Leaves key - low in the scratch register, and compares that with high - low, unsigned.
  void jump_on_offset(Predicate predicate, int64_t low, int64_t high, Label& target) {
    masm_.add(Size::k32, kScratch, key_, static_cast<int32_t>(-low));
    masm_.branch(predicate, Size::k32, kScratch, static_cast<int32_t>(high - low), target);
  }

  void jump_if_within(const Range& range) {
    if (range.low == range.high) return jump_on_key(Predicate::kEqual, range.low, label_of(range));
    jump_on_offset(Predicate::kBelowEqual, range.low, range.high, label_of(range));
  }

  // The outermost two ranges, which may be vast, stay outside the table.
  static bool is_dense(Ranges ranges) {
    return ranges.size() >= kLeastTableRanges &&
           ranges.back().low - ranges.front().high <=
               kEntriesPerRange * static_cast<int64_t>(ranges.size());
  }

  void emit_table(Ranges ranges) {
    const int64_t low = ranges.front().high + 1;
    if (ranges.front().target != ranges.back().target) {
      jump_on_key(Predicate::kLess, low, label_of(ranges.front()));
    }
    jump_on_offset(Predicate::kAbove, low, ranges.back().low - 1, label_of(ranges.back()));
    SwitchTable& table = emitter_.switch_tables_.emplace_back();
    for (const Range& range : ranges.subspan(1, ranges.size() - 2)) {
      table.targets.insert(table.targets.end(), range.high - range.low + 1, &label_of(range));
    }
    masm_.jump(Memory::table(table.start, kScratch, Scale::k8));
  }

  static constexpr int kMostTestsAhead = 4;

  CodeEmitter& emitter_;
  codegen::JavaMasm& masm_;
  const Register key_;
  std::vector<Range> ranges_;
  int tests_ahead_ = 0;
  int pending_halves_ = 0;  // While a half awaits its code, the next block does not follow.
};

void CodeEmitter::emit_switch(const Instruction& instruction) {
  SwitchEmitter{*this, instruction}.run();
}

}  // namespace bromo::optimizer::machine
