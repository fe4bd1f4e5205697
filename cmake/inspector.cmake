# The `bromo` command. It reads VMs, and holds no part of one but the layers up to heapwalk.

find_sources(sources src/inspect)
list(FILTER sources EXCLUDE REGEX "/main.cpp$")
add_library(inspect STATIC ${sources})
compile_with(inspect vm_flags)
target_link_libraries(inspect PUBLIC ${libraries_up_to_heapwalk} libdeflate.a dw elf z)
set(libraries_up_to_inspect inspect)
list(APPEND layers inspect)

# CLI11 reports errors by throwing, and takes twice as long to compile with optimization.
add_executable(bromo src/inspect/commands/main.cpp)
target_compile_options(bromo PRIVATE ${common_flags} -DBROMO_ASSERTIONS=0 -O0)
target_include_directories(bromo PRIVATE src)
target_link_libraries(bromo PRIVATE inspect)
# The target's memory is mapped at its own low addresses, so this program must lie elsewhere.
target_link_options(bromo PRIVATE -pie -static-libstdc++ -static-libgcc)
# Assembling the JDK empties its bin folder.
set_target_properties(bromo PROPERTIES
  RUNTIME_OUTPUT_DIRECTORY "${BROMO_IMAGE}/bin" LINK_DEPENDS "${BROMO_IMAGE}/release")
add_dependencies(bromo image)
