// What this processor offers beyond ARMv8.0, which Bromo requires.
#pragma once

namespace bromo::arm64 {

struct CpuFeatures {
  bool lse;  // Atomic updates in one instruction.
  bool crc32;
  bool aes;
  bool pmull;
  bool sha1;
  bool sha256;
  bool sha512;
  bool sha3;
};

const CpuFeatures& cpu_features();

}  // namespace bromo::arm64
