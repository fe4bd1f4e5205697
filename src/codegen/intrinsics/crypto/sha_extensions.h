// SHA-1 and SHA-256 (FIPS 180-4) with the processor's own instructions. Each instruction set
// defines these.
#pragma once

#include <cstddef>
#include <cstdint>

namespace bromo::codegen {

bool has_sha_extensions();
void compress_sha1(uint32_t* state, const uint8_t* block, size_t blocks);
void compress_sha256(uint32_t* state, const uint8_t* block, size_t blocks);

}  // namespace bromo::codegen
