// Copying runs of elements, with the barriers that references need.
#include <cstring>

#include "heap/barriers.h"
#include "heap/cycles/collector_state.h"

namespace bromo::heap {
namespace {

// Whole elements move together in a Block, at any address.
using Block = uint32_t __attribute__((vector_size(16)));

template <typename Unit>
Unit read(const uint8_t* from) {
  Unit value;
  std::memcpy(&value, from, sizeof value);
  return value;
}

template <typename Unit>
void write(uint8_t* to, Unit value) {
  std::memcpy(to, &value, sizeof value);
}

// Copies between one and two units. Both ends are read first, so any overlap is safe.
template <typename Unit>
void copy_both_ends(uint8_t* to, const uint8_t* from, size_t bytes) {
  const Unit first = read<Unit>(from);
  const Unit last = read<Unit>(from + bytes - sizeof(Unit));
  write(to, first);
  write(to + bytes - sizeof(Unit), last);
}

struct BlockPair {
  Block low;
  Block high;
};
constexpr size_t kStep = sizeof(BlockPair);

BlockPair read_pair(const uint8_t* from) {
  return {read<Block>(from), read<Block>(from + sizeof(Block))};
}

void write_pair(uint8_t* to, BlockPair pair) {
  write(to, pair.low);
  write(to + sizeof(Block), pair.high);
}

// Both ends are read first and written last, so that the steps between can be aligned.
__attribute__((no_builtin("memmove"))) void copy_long(uint8_t* to, const uint8_t* from,
                                                      size_t bytes) {
  const BlockPair first = read_pair(from);
  const BlockPair last = read_pair(from + bytes - kStep);
  if (address_of(to) - address_of(from) >= bytes) {
    for (size_t at = kStep - address_of(to) % kStep; at + kStep < bytes; at += kStep) {
      write_pair(to + at, read_pair(from + at));
    }
  } else {
    for (size_t end = bytes - address_of(to + bytes) % kStep; end > kStep; end -= kStep) {
      write_pair(to + end - kStep, read_pair(from + end - kStep));
    }
  }
  write_pair(to, first);
  write_pair(to + bytes - kStep, last);
}

// Runs the barriers that are due before `count` slots are read and as many are overwritten. A slot
// that has been healed never needs healing again, whoever stores into it.
void prepare_copy(Ref* to, Ref* from, size_t count) {
  if (barrier_state.armed == 0) [[likely]]
    return;
  gc.evacuation.heal({from, count});
  if ((barrier_state.armed & kMarkingBarrier) == 0) return;
  for (const Ref& slot : std::span{to, count}) {
    if (const Ref old = load_acquire(slot); !old.is_null()) marking_barrier(old.bits());
  }
}

}  // namespace

void mark_cards(const Ref* first, size_t count) {
  if (count == 0) return;
  uint8_t* card = &card_of(address_of(first));
  const uint8_t* last = &card_of(address_of(first + count - 1));
  for (; card <= last; ++card) store_relaxed(*card, kDirtyCard);
}

void copy_references(Ref* to, Ref* from, size_t count) {
  prepare_copy(to, from, count);
  copy_primitives(to, from, count * sizeof(Ref));
  mark_cards(to, count);
}

size_t copy_references_checked(Ref* to, Ref* from, size_t count, const Class* element_type) {
  prepare_copy(to, from, count);
  size_t copied = 0;
  for (; copied < count; ++copied) {
    const Ref value = load_relaxed(from[copied]);
    if (!value.is_null() && !class_of(value).is_subtype_of(*element_type)) break;
    store_relaxed(to[copied], value);
  }
  mark_cards(to, copied);
  return copied;
}

// memmove makes no promise about tearing, and a torn reference is a crash.
void copy_primitives(void* to, const void* from, size_t bytes) {
  auto* target = static_cast<uint8_t*>(to);
  const auto* source = static_cast<const uint8_t*>(from);
  if (bytes > kStep) return copy_long(target, source, bytes);
  if (bytes >= sizeof(Block)) return copy_both_ends<Block>(target, source, bytes);
  if (bytes >= sizeof(uint64_t)) return copy_both_ends<uint64_t>(target, source, bytes);
  if (bytes >= sizeof(uint32_t)) return copy_both_ends<uint32_t>(target, source, bytes);
  if (bytes >= sizeof(uint16_t)) return copy_both_ends<uint16_t>(target, source, bytes);
  if (bytes != 0) *target = *source;
}

}  // namespace bromo::heap
