#include "codegen/intrinsics/intrinsics.h"

namespace bromo::codegen {

const LeafMethod* find_intrinsic(const Method& method) {
  if (method.intrinsic == Intrinsic::kNone) return nullptr;
  for (const LeafTable table :
       {search_intrinsics(), coding_intrinsics(), hash_code_intrinsics(), math_intrinsics(),
        bit_intrinsics(), big_integer_intrinsics(), checksum_intrinsics(), digest_intrinsics(),
        aes_intrinsics(), chacha_intrinsics(), raw_memory_intrinsics(), sort_intrinsics()}) {
    if (const LeafMethod* found = find_in(table, method)) return found;
  }
  return nullptr;
}

}  // namespace bromo::codegen
