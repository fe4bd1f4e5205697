# How C++ is compiled and linked.

# Paths are relative in ccache's keys and in debug information, so checkouts share their objects.
find_program(CCACHE ccache REQUIRED)
set(CMAKE_CXX_COMPILER_LAUNCHER env "CCACHE_BASEDIR=${PROJECT_SOURCE_DIR}" CCACHE_NOHASHDIR=1
  CCACHE_SLOPPINESS=pch_defines,time_macros
  "${CCACHE}")
file(RELATIVE_PATH build_folder "${PROJECT_SOURCE_DIR}" "${PROJECT_BINARY_DIR}")

set(common_flags -std=c++20 ${isa_flags} -fPIC -fvisibility=hidden -fno-rtti
  -fno-strict-aliasing  # The heap is untyped memory.
  -ffp-contract=off  # Java rounds after every operation.
  -fno-omit-frame-pointer -mno-omit-leaf-frame-pointer -ftls-model=initial-exec
  -ffunction-sections -fdata-sections "-fdebug-compilation-dir=${build_folder}"
  -Wall -Wextra -Werror -Wno-missing-field-initializers -Wno-invalid-offsetof)
if(BROMO_PORTABLE)
  include("${CMAKE_CURRENT_LIST_DIR}/portable.cmake")
endif()
if(BROMO_FUZZING)
  set(vm_flags ${common_flags} -fno-exceptions -DBROMO_ASSERTIONS=1 -D_GLIBCXX_ASSERTIONS -O1
    -gline-tables-only -fsanitize=fuzzer-no-link,address,undefined -fno-sanitize-recover=all)
elseif(BROMO_CHECKED AND CMAKE_CROSSCOMPILING)
  # CI has little time for this build.
  set(vm_flags ${common_flags} -fno-exceptions -DBROMO_ASSERTIONS=1 -O1)
  set(more_headers atomic chrono cmath deque functional map mutex set unordered_map unordered_set
    variant tsl/robin_map.h tsl/robin_set.h)
elseif(BROMO_CHECKED)
  set(vm_flags ${common_flags} -fno-exceptions -DBROMO_ASSERTIONS=1 -O1 -g)
else()
  set(vm_flags ${common_flags} -fno-exceptions -DBROMO_ASSERTIONS=0 -O2 -gline-tables-only)
endif()
# rapidcheck reports failures by throwing.
set(test_flags ${common_flags} -DBROMO_ASSERTIONS=1 -DGTEST_HAS_PTHREAD=1 -DRC_DONT_USE_RTTI
  -O0 -gline-tables-only)

add_link_options(-fuse-ld=lld-19 LINKER:--gc-sections LINKER:--build-id)
set(CMAKE_CXX_ARCHIVE_CREATE "<CMAKE_AR> qcsT <TARGET> <OBJECTS>")
set(CMAKE_CXX_ARCHIVE_FINISH "")

# Library headers are most of what a small file costs to compile. target_precompile_headers would
# write the checkout's path into its output and so defeat ccache; this names only system files.
function(precompile flags)
  list(TRANSFORM ARGN PREPEND "--include=" OUTPUT_VARIABLE includes)
  set(output "${PROJECT_BINARY_DIR}/${flags}.pch")
  add_custom_command(OUTPUT "${output}"
    COMMAND "${CMAKE_CXX_COMPILER}" ${cross_flags} ${${flags}} ${includes}
            -fpch-instantiate-templates
            -MD -MF "${output}.d" -Xclang -fno-pch-timestamp -o "${output}"
            # Any guarded system header will do.
            -x c++-header "${CMAKE_SYSROOT}/usr/include/features.h"
    DEPFILE "${output}.d"
    # An upgraded header keeps its package's time stamp, but its folder gets a new one.
    DEPENDS ${CMAKE_CXX_IMPLICIT_INCLUDE_DIRECTORIES}
    COMMENT "Precompiling library headers"
    VERBATIM)
  add_custom_target(${flags}_pch DEPENDS "${output}")
endfunction()

precompile(vm_flags algorithm array bit cstring memory optional span string vector fmt/core.h
  ${more_headers})

# `flags` is vm_flags or test_flags.
function(compile_with target flags)
  set(precompiled "${PROJECT_BINARY_DIR}/${flags}.pch")
  target_compile_options(${target} PRIVATE ${${flags}} -include-pch "${precompiled}")
  target_include_directories(${target} PRIVATE "${PROJECT_SOURCE_DIR}/src")
  target_include_directories(${target} SYSTEM PRIVATE
    "${base_jdk}/include" "${base_jdk}/include/linux")
  add_dependencies(${target} ${flags}_pch)
  get_target_property(sources ${target} SOURCES)
  set_source_files_properties(${sources} PROPERTIES OBJECT_DEPENDS "${precompiled}")
endfunction()

# Adds the sources to a library once for each width of vector (src/target/simd_widths.h). They are
# always optimized and much inlined, since their vectors otherwise stay in memory.
function(compile_for_each_width library)
  foreach(width IN LISTS simd_widths)
    add_library(${library}_${width} OBJECT ${ARGN})
    compile_with(${library}_${width} vm_flags)
    target_compile_options(${library}_${width} PRIVATE -DBROMO_SIMD_WIDTH=${width} -O2
      "SHELL:-mllvm -inline-threshold=1000")
    target_sources(${library} PRIVATE $<TARGET_OBJECTS:${library}_${width}>)
  endforeach()
endfunction()
