// CRC32, CRC32C and Adler32.
#include "codegen/intrinsics/crc_polynomials.h"
#include "codegen/intrinsics/kernels.h"
#include "codegen/intrinsics/operands.h"

namespace bromo::codegen {
namespace {

// CRC32 keeps the complement of the remainder, and CRC32C the remainder.
uint32_t crc32_of_byte(uint32_t crc, int32_t value) {
  return ~add_to_crc32(~crc, static_cast<uint8_t>(value));
}

LeafResult crc32_of_memory(uint32_t crc, const uint8_t* memory, int32_t start, int32_t count) {
  return run(count, [=] { return done(~kernels::crc32(~crc, memory + start, count)); });
}

LeafResult crc32_of_array(uint32_t crc, Ref array, int32_t start, int32_t count) {
  const auto* bytes = range_of<uint8_t>(array, start, count);
  if (bytes == nullptr) return LeafResult::kDeclined;
  return run(count, [=] { return done(~kernels::crc32(~crc, bytes, count)); }, array);
}

LeafResult crc32c_of_array(uint32_t crc, Ref array, int32_t start, int32_t end) {
  const int64_t count = int64_t{end} - start;
  const auto* bytes = range_of<uint8_t>(array, start, count);
  if (bytes == nullptr) return LeafResult::kDeclined;
  return run(count, [=] { return done(kernels::crc32c(crc, bytes, count)); }, array);
}

LeafResult adler32_of_array(uint32_t checksum, Ref array, int32_t start, int32_t count) {
  const auto* bytes = range_of<uint8_t>(array, start, count);
  if (bytes == nullptr) return LeafResult::kDeclined;
  return run(count, [=] { return done(kernels::adler32(checksum, bytes, count)); }, array);
}

}  // namespace

LeafTable checksum_intrinsics() {
  const bool can_crc = kernels::can_crc();
  using enum Writes;
  static const LeafMethod kMethods[] = {
      {Intrinsic::kAdler32OfArray, adler32_of_array, kNothing},
      {Intrinsic::kCrc32OfByte, crc32_of_byte, kNothing},
      {Intrinsic::kCrc32OfArray, crc32_of_array, kNothing, can_crc},
      {Intrinsic::kCrc32OfMemory, crc32_of_memory, kNothing, can_crc},
      {Intrinsic::kCrc32cOfArray, crc32c_of_array, kNothing, can_crc},
  };
  return kMethods;
}

}  // namespace bromo::codegen
