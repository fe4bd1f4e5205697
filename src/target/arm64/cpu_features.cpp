// Asks the kernel what the processor offers, and describes the target from the answer.
#include "target/arm64/cpu_features.h"

#include <sys/auxv.h>

#include "base/digest.h"
#include "target/allocatable_registers.h"
#include "target/target_description.h"

namespace bromo {

const arm64::CpuFeatures& arm64::cpu_features() {
  const auto has = [](uint64_t feature) { return (getauxval(AT_HWCAP) & feature) != 0; };
  static const CpuFeatures features{
      .lse = has(HWCAP_ATOMICS),
      .crc32 = has(HWCAP_CRC32),
      .aes = has(HWCAP_AES),
      .pmull = has(HWCAP_PMULL),
      .sha1 = has(HWCAP_SHA1),
      .sha256 = has(HWCAP_SHA2),
      .sha512 = has(HWCAP_SHA512),
      .sha3 = has(HWCAP_SHA3),
  };
  return features;
}

uint64_t processor_features() {
  return digest(std::as_bytes(std::span{&arm64::cpu_features(), 1}));
}

uint32_t avx_level_in_use() { return 0; }
const char* vector_feature_names() { return "asimd"; }

const TargetDescription& target_description() {
  static const TargetDescription description{
      .allocatable_registers = allocatable_registers(),
      .argument_register_count = kArgumentRegisterCount,
      .frame_alignment = kFrameAlignment,
      .stack_alignment = kCStackAlignment,
      .entry_alignment = 32,
      .loop_alignment = 16,
      .longest_instruction_bytes = 4,
      .cache_line_bytes = 64,
      .vector_bytes = 16,
      .implicit_null_check_limit = 4 * kKiB,
      .has_total_store_order = false,
      .orders_release_before_acquire = true,
      .has_complex_addresses = false,
      .allows_unaligned_access = true,
      .has_fused_multiply_add = true,
      .has_half_conversions = true,
      .has_bit_compression = false,
  };
  return description;
}

}  // namespace bromo
