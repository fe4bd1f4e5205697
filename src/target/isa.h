// Chooses the instruction set. No other file outside an instruction set's folders may name one.
#pragma once

#ifdef __x86_64__
#define BROMO_ABI_HEADER "target/x64/abi.h"
#define BROMO_ASSEMBLER_HEADER "target/x64/assembler.h"
#define BROMO_ISA x64
#define BROMO_OS_ARCH "amd64"
#define BROMO_RECOVERY_HEADER "target/x64/recovery_point.h"
#define BROMO_SIMD_HEADER "target/x64/simd.h"
#define BROMO_WIDEST_SIMD 64
#elif defined(__aarch64__)
#define BROMO_ABI_HEADER "target/arm64/abi.h"
#define BROMO_ASSEMBLER_HEADER "target/arm64/assembler.h"
#define BROMO_ISA arm64
#define BROMO_OS_ARCH "aarch64"
#define BROMO_RECOVERY_HEADER "target/arm64/recovery_point.h"
#define BROMO_SIMD_HEADER "target/arm64/simd.h"
#define BROMO_WIDEST_SIMD 16
#else
#error "Bromo has no code generator for this processor"
#endif
