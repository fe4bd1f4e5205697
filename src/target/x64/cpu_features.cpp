// Asks the processor what it offers, and describes the target from the answer.
#include "target/x64/cpu_features.h"

#include <cpuid.h>

#include <cstdint>

#include "base/digest.h"
#include "base/options/options.h"
#include "base/units.h"
#include "target/allocatable_registers.h"
#include "target/target_description.h"

namespace bromo {
namespace x64 {
namespace {

struct Leaf {
  explicit Leaf(unsigned number) { __get_cpuid_count(number, 0, &eax, &ebx, &ecx, &edx); }

  unsigned eax = 0, ebx = 0, ecx = 0, edx = 0;
};

constexpr uint32_t kAvxState = 0b110;
constexpr uint32_t kAvx512State = 0b1110'0000;

bool kernel_saves(uint32_t state) {
  uint32_t enabled = 0;
  asm volatile("xgetbv" : "=a"(enabled) : "c"(0) : "edx");
  return (enabled & state) == state;
}

CpuFeatures detect() {
  const Leaf basic{1};
  const Leaf structured{7};
  const Leaf extended{0x80000001};
  const auto has = [](unsigned word, unsigned bit) { return (word & bit) != 0; };
  const uint32_t level = options().avx_level;
  const bool avx = level >= 1 && has(basic.ecx, bit_AVX) && has(basic.ecx, bit_OSXSAVE) &&
                   kernel_saves(kAvxState);
  return {
      .avx = avx,
      .avx2 = avx && level >= 2 && has(structured.ebx, bit_AVX2),
      .fma = avx && has(basic.ecx, bit_FMA),
      .f16c = avx && has(basic.ecx, bit_F16C),
      .bmi1 = avx && has(structured.ebx, bit_BMI),
      .bmi2 = avx && has(structured.ebx, bit_BMI2),
      .lzcnt = avx && has(extended.ecx, bit_LZCNT),
      .aes = has(basic.ecx, bit_AES),
      .vaes = avx && has(basic.ecx, bit_AES) && has(structured.ecx, bit_VAES),
      .pclmul = has(basic.ecx, bit_PCLMUL),
      .vpclmulqdq = avx && has(basic.ecx, bit_PCLMUL) && has(structured.ecx, bit_VPCLMULQDQ),
      .avx512_ifma_vbmi = avx && has(structured.ebx, bit_AVX512IFMA) &&
                          has(structured.ebx, bit_AVX512VL) && has(structured.ecx, bit_AVX512VBMI),
      .sha = has(structured.ebx, bit_SHA),
  };
}

// The first processors with AVX-512 slow down when they use it. VBMI2 came after them.
uint32_t widest_vector() {
  constexpr unsigned kNeeded =
      bit_AVX512F | bit_AVX512BW | bit_AVX512DQ | bit_AVX512VL | bit_AVX512CD;
  constexpr unsigned kLater =
      bit_AVX512VBMI | bit_AVX512VBMI2 | bit_AVX512BITALG | bit_AVX512VPOPCNTDQ;
  if (!cpu_features().avx2) return 16;
  const Leaf structured{7};
  const bool has_avx512 =
      (structured.ebx & kNeeded) == kNeeded && (structured.ecx & kLater) == kLater;
  return options().avx_level >= 3 && has_avx512 && kernel_saves(kAvx512State) ? 64 : 32;
}

}  // namespace

const CpuFeatures& cpu_features() {
  static const CpuFeatures features = detect();
  return features;
}

}  // namespace x64

uint64_t processor_features() {
  return digest(std::as_bytes(std::span{&x64::cpu_features(), 1})) + x64::widest_vector();
}

uint32_t avx_level_in_use() {
  const x64::CpuFeatures& cpu = x64::cpu_features();
  if (!cpu.avx2 || !cpu.fma) return cpu.avx ? 1 : 0;
  return x64::widest_vector() == 64 ? 3 : 2;
}

const char* vector_feature_names() {
  constexpr const char* kNames[] = {"", "avx avx2", "avx avx2 avx512f avx512dq"};
  return kNames[x64::widest_vector() / 32];
}

const TargetDescription& target_description() {
  static const TargetDescription description{
      .allocatable_registers = allocatable_registers(),
      .argument_register_count = kArgumentRegisterCount,
      .frame_alignment = 8,
      .stack_alignment = 16,
      .entry_alignment = 32,
      .loop_alignment = 16,
      .longest_instruction_bytes = 15,
      .cache_line_bytes = 64,
      .vector_bytes = x64::widest_vector(),
      .implicit_null_check_limit = 4 * kKiB,
      .has_total_store_order = true,
      .orders_release_before_acquire = false,
      .has_complex_addresses = true,
      .allows_unaligned_access = true,
      .has_fused_multiply_add = x64::cpu_features().fma,
      .has_half_conversions = x64::cpu_features().f16c,
      .has_bit_compression = x64::cpu_features().bmi2,
  };
  return description;
}

}  // namespace bromo
