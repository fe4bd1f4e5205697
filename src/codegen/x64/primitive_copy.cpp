// Most copies are short, and branches on their sizes are mispredicted. A mask needs none.
#include "codegen/primitive_copy.h"

#include <immintrin.h>

#include "heap/barriers.h"
#include "target/target_description.h"

namespace bromo::codegen {
namespace {

[[gnu::target("avx512bw,avx512vl,bmi2")]] void copy_by_mask(void* to, const void* from,
                                                            size_t bytes) {
  if (bytes > sizeof(__m256i)) return heap::copy_primitives(to, from, bytes);
  const __mmask32 mask = _bzhi_u32(UINT32_MAX, bytes);
  _mm256_mask_storeu_epi8(to, mask, _mm256_maskz_loadu_epi8(mask, from));
}

}  // namespace

Address primitive_copy_function() {
  return address_of(target_description().vector_bytes == sizeof(__m512i) ? copy_by_mask
                                                                         : heap::copy_primitives);
}

}  // namespace bromo::codegen
