# Cross-compiles for AArch64, against the folders that tools/aarch64_roots.py has filled.
set(CMAKE_SYSTEM_NAME Linux)
set(CMAKE_SYSTEM_PROCESSOR aarch64)
set(CMAKE_CXX_COMPILER_TARGET aarch64-linux-gnu)
set(CMAKE_SYSROOT "$ENV{BROMO_AARCH64_ROOTS}/sysroot")
set(CMAKE_EXE_LINKER_FLAGS_INIT -fuse-ld=lld-19)
set(CMAKE_FIND_ROOT_PATH_MODE_PROGRAM NEVER)
set(CMAKE_FIND_ROOT_PATH_MODE_PACKAGE ONLY)

set(emulated_root "$ENV{BROMO_AARCH64_ROOTS}/runtime")
set(target_jdk "${emulated_root}/usr/lib/jvm/java-25-openjdk-arm64")
set(CMAKE_CROSSCOMPILING_EMULATOR qemu-aarch64 -L "${emulated_root}")
