// Gathering and scattering the bits of a number.
#include <immintrin.h>

#include "codegen/intrinsics/intrinsics.h"
#include "target/x64/cpu_features.h"

namespace bromo::codegen {
namespace {

template <typename Word>
[[gnu::target("bmi2")]] Word compress(Word value, Word mask) {
  return static_cast<Word>(_pext_u64(value, mask));
}

template <typename Word>
[[gnu::target("bmi2")]] Word expand(Word value, Word mask) {
  return static_cast<Word>(_pdep_u64(value, mask));
}

}  // namespace

LeafTable bit_intrinsics() {
  const bool has_bmi2 = x64::cpu_features().bmi2;
  static const LeafMethod kMethods[] = {
      {Intrinsic::kCompressInt, compress<uint32_t>, Writes::kNothing, has_bmi2},
      {Intrinsic::kExpandInt, expand<uint32_t>, Writes::kNothing, has_bmi2},
      {Intrinsic::kCompressLong, compress<uint64_t>, Writes::kNothing, has_bmi2},
      {Intrinsic::kExpandLong, expand<uint64_t>, Writes::kNothing, has_bmi2},
  };
  return kMethods;
}

}  // namespace bromo::codegen
