# Compiles and links against conda-forge's glibc 2.28 and C++ runtime in BROMO_SYSROOT, so that the
# packages run on older distributions than the build's.
file(GLOB runtime "$ENV{BROMO_SYSROOT}/lib/gcc/*/*")
if(NOT runtime)
  message(FATAL_ERROR "BROMO_SYSROOT has no C++ runtime. Use ./dev build portable.")
endif()
set(toolchain "--sysroot=$ENV{BROMO_SYSROOT}/${CMAKE_SYSTEM_PROCESSOR}-conda-linux-gnu/sysroot"
  "--gcc-install-dir=${runtime}")
list(APPEND common_flags ${toolchain} -idirafter /usr/include
  "--include=${PROJECT_SOURCE_DIR}/packaging/old_glibc.h")

# Only these come from the build machine, whose own folder would also supply its C library.
set(host_libraries "${PROJECT_BINARY_DIR}/host_libraries")
file(MAKE_DIRECTORY "${host_libraries}")
foreach(name libdeflate.a libdw.so libelf.so libz.so)
  find_library(path_of_${name} ${name} REQUIRED)
  file(CREATE_LINK "${path_of_${name}}" "${host_libraries}/${name}" SYMBOLIC)
endforeach()
add_link_options(${toolchain} "-L${host_libraries}" LINKER:--allow-shlib-undefined)
link_libraries(pthread dl rt)
