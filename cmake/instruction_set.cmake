# What the build needs to know of the processor that it compiles for.

if(CMAKE_SYSTEM_PROCESSOR STREQUAL "x86_64")
  set(other_isa arm64)
  set(isa_flags -march=x86-64-v2 -mtune=generic)
  set(simd_widths 16 32 64)
elseif(CMAKE_SYSTEM_PROCESSOR STREQUAL "aarch64")
  set(other_isa x64)
  # Atomics ask at run time for LSE's instructions. `char` is signed, as on x86-64.
  set(isa_flags -march=armv8-a -moutline-atomics -fsigned-char)
  set(simd_widths 16)
else()
  message(FATAL_ERROR "Bromo runs on x86-64 and AArch64, and not on ${CMAKE_SYSTEM_PROCESSOR}.")
endif()

# `host_jdk` runs the build's own Java tools.
set(host_jdk "${base_jdk}")
if(CMAKE_CROSSCOMPILING)
  set(base_jdk "${target_jdk}")
  set(cross_flags "--target=${CMAKE_CXX_COMPILER_TARGET}" "--sysroot=${CMAKE_SYSROOT}")
endif()

# The C++ files in and below a folder, without those of the other instruction set.
function(find_sources result folder)
  file(GLOB_RECURSE found CONFIGURE_DEPENDS "${folder}/*.cpp")
  list(FILTER found EXCLUDE REGEX "/${other_isa}/[^/]+$")
  set(${result} ${found} PARENT_SCOPE)
endfunction()
