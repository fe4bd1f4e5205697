// What this processor offers beyond x86-64-v2, which Bromo requires, as far as -XX:UseAVX allows.
#pragma once

namespace bromo::x64 {

struct CpuFeatures {
  bool avx;
  bool avx2;
  bool fma;
  bool f16c;
  bool bmi1;
  bool bmi2;
  bool lzcnt;
  bool aes;
  bool vaes;
  bool pclmul;
  bool vpclmulqdq;
  bool avx512_ifma_vbmi;  // With VL.
  bool sha;
};

const CpuFeatures& cpu_features();

}  // namespace bromo::x64
