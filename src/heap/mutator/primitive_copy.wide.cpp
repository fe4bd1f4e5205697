// memmove makes no promise about tearing, and a torn reference is a crash. Here whole elements move
// together in a vector, at any address.
#include "heap/primitive_copy.h"

#include "target/simd.h"

BROMO_BEGIN_WIDE
namespace bromo::heap {
namespace {

using namespace simd;

struct Pair {
  Bytes low;
  Bytes high;
};
constexpr size_t kStep = sizeof(Pair);

[[gnu::always_inline]] inline Pair read_pair(const uint8_t* from) {
  return {load<Bytes>(from), load<Bytes>(from + kWidth)};
}

[[gnu::always_inline]] inline void write_pair(uint8_t* to, Pair pair) {
  store(to, pair.low);
  store(to + kWidth, pair.high);
}

// Both ends are read first and written last, so that the steps between can be aligned.
[[gnu::noinline]] __attribute__((no_builtin("memmove"))) void copy_long(uint8_t* to,
                                                                        const uint8_t* from,
                                                                        size_t bytes) {
  const Pair first = read_pair(from);
  const Pair last = read_pair(from + bytes - kStep);
  if (address_of(to) - address_of(from) >= bytes) {
    for (size_t at = kStep - address_of(to) % kWidth; at + kStep < bytes; at += kStep) {
      write_pair(to + at, read_pair(from + at));
    }
  } else {
    for (size_t end = bytes - address_of(to + bytes) % kWidth; end > kStep; end -= kStep) {
      write_pair(to + end - kStep, read_pair(from + end - kStep));
    }
  }
  write_pair(to, first);
  write_pair(to + bytes - kStep, last);
}

}  // namespace

template <>
void copy_by_vectors<kWidth>(void* to, const void* from, size_t bytes) {
  // Most copies are short, and branches on their sizes are mispredicted. A mask needs none.
  if (kHasMasks && bytes <= kShortWidth) [[likely]] {
    return store_first(to, load_first<Vector<uint8_t, kShortWidth>>(from, bytes), bytes);
  }
  if (bytes <= kStep) return copy_both_ends<kWidth>(to, from, bytes);
  copy_long(static_cast<uint8_t*>(to), static_cast<const uint8_t*>(from), bytes);
}

}  // namespace bromo::heap
BROMO_END_WIDE
