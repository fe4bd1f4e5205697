#include "target/simd_widths.h"

#include "target/target_description.h"
#include "target/x64/cpu_features.h"

namespace bromo::simd {

// target/x64/simd.h lists what each width may use.
size_t widest() {
  const x64::CpuFeatures& cpu = x64::cpu_features();
  if (!(cpu.avx2 && cpu.bmi1 && cpu.bmi2 && cpu.fma && cpu.lzcnt)) return 16;
  return target_description().vector_bytes == 64 && cpu.avx512_ifma_vbmi ? 64 : 32;
}

}  // namespace bromo::simd
