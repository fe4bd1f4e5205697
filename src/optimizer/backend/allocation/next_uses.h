// Liveness, with the distance from each block's start to each live value's next use.
//
// A distance counts instructions along the shortest path, and grows at whatever makes a register
// less worth keeping: a call, the exit of a loop, an unlikely edge. A use by a frame state keeps a
// value alive, but is infinitely far away.
#pragma once

#include "optimizer/backend/lir/lir.h"

namespace bromo::optimizer::lir {

enum class Distance : uint32_t {};

constexpr Distance operator+(Distance a, Distance b) { return Distance{raw(a) + raw(b)}; }
constexpr Distance operator-(Distance a, Distance b) { return Distance{raw(a) - raw(b)}; }
constexpr Distance operator*(uint32_t factor, Distance a) { return Distance{factor * raw(a)}; }
constexpr Distance operator/(Distance a, uint32_t divisor) { return Distance{raw(a) / divisor}; }
constexpr void operator+=(Distance& a, Distance b) { a = a + b; }
constexpr void operator-=(Distance& a, Distance b) { a = a - b; }

inline constexpr Distance kHere{0};
inline constexpr Distance kFar{4096};  // A call is this long.
inline constexpr Distance kNever = 64 * kFar;

inline Distance length_of(const Instruction& instruction) {
  return instruction.is_call() ? kFar : Distance{1};
}

struct NextUse {
  Value value;
  Distance distance;
};

class NextUses : Immovable {
 public:
  explicit NextUses(Function& function);

  // Without the block's own phis. Constants are live only towards a near use within a loop.
  std::span<const NextUse> live_in(const Block& block) const {
    return blocks_[block.index].live_in;
  }

  // With distances from the block's end. Valid until the next call.
  std::span<const NextUse> live_out(const Block& block);

  const Block& defining_block(Value value) const { return *function_.blocks[definitions_[value]]; }

 private:
  struct BlockUses {
    std::span<const NextUse> own;  // The block's uses of values from other blocks.
    std::span<NextUse> live_in;
    size_t capacity = 0;
    Distance length = kHere;
    uint64_t checksum = 0;
    bool is_stale = true;
  };

  void summarize(const Block& block);
  bool update(const Block& block);
  void add(Value value, Distance distance);
  void clear_set() { set_.clear(); }

  Function& function_;
  std::span<BlockUses> blocks_;
  ValueMap<uint32_t> definitions_;
  // A sparse set: `places_` is meaningful only where `set_` points back.
  ArenaVector<NextUse> set_;
  ValueMap<uint32_t> places_;
};

}  // namespace bromo::optimizer::lir
