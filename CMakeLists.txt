cmake_minimum_required(VERSION 3.25)
project(Bromo LANGUAGES CXX)

option(BROMO_CHECKED "Evaluate assertions, and build the unit tests" OFF)
option(BROMO_FUZZING "Build only the parsers, with libFuzzer and sanitizers" OFF)
option(BROMO_PORTABLE "Build for glibc 2.28, against the sysroot in $BROMO_SYSROOT" OFF)
set(BROMO_IMAGE "${PROJECT_BINARY_DIR}/jdk" CACHE PATH "Where the JDK is assembled")

include(cmake/base_jdk.cmake)
include(cmake/instruction_set.cmake)
include(cmake/compiler.cmake)

# The inspector reads only a VM whose memory has the layout that it was built with.
file(GLOB_RECURSE layout_files CONFIGURE_DEPENDS
  src/layout/*.h src/layout/code/site_description.cpp src/layout/shapes/sliding.cpp)
set(generated_layout "${PROJECT_BINARY_DIR}/layout_hash.cpp")
add_custom_command(OUTPUT "${generated_layout}"
  COMMAND "${CMAKE_COMMAND}" "-DINPUTS=${layout_files}" "-DOUTPUT=${generated_layout}"
          -P "${PROJECT_SOURCE_DIR}/cmake/layout_hash.cmake"
  DEPENDS cmake/layout_hash.cmake ${layout_files}
  COMMENT "Hashing the layout"
  VERBATIM)

file(GLOB page_files CONFIGURE_DEPENDS src/pages/*.html src/pages/*.css src/pages/*.js)
set(generated_pages "${PROJECT_BINARY_DIR}/page_texts.cpp")
add_custom_command(OUTPUT "${generated_pages}"
  COMMAND "${CMAKE_COMMAND}" "-DOUTPUT=${generated_pages}" -P "${PROJECT_SOURCE_DIR}/cmake/pages.cmake"
  DEPENDS cmake/pages.cmake ${page_files}
  COMMENT "Assembling the pages"
  VERBATIM)

if(BROMO_FUZZING)
  include(cmake/fuzzers.cmake)
  return()
endif()

# One static library per folder of src/, which sees the layers before it.
file(STRINGS src/layers.txt layers REGEX "^[a-z]")
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS src/layers.txt)
list(REMOVE_ITEM layers inspect)
set(layer_libraries)
foreach(layer IN LISTS layers)
  find_sources(sources "src/${layer}")
  if(sources)
    set(wide_sources ${sources})
    list(FILTER wide_sources INCLUDE REGEX "[.]wide[.]cpp$")
    list(FILTER sources EXCLUDE REGEX "[.]wide[.]cpp$")
    add_library(${layer} STATIC ${sources} ${generated_${layer}})
    compile_with(${layer} vm_flags)
    if(wide_sources)
      compile_for_each_width(${layer} ${wide_sources})
    endif()
    list(APPEND layer_libraries ${layer})
  endif()
  set(libraries_up_to_${layer} ${layer_libraries})
endforeach()

add_library(jvm SHARED src/vm/exports.map)
set_target_properties(jvm PROPERTIES
  LINKER_LANGUAGE CXX
  LIBRARY_OUTPUT_DIRECTORY "${BROMO_IMAGE}/lib/server"
  LINK_DEPENDS "${PROJECT_SOURCE_DIR}/src/vm/exports.map")
list(JOIN layer_libraries "," every_layer)
target_link_libraries(jvm PRIVATE "$<LINK_LIBRARY:WHOLE_ARCHIVE,${every_layer}>" libdeflate.a)
# The C++ runtime is our own hidden copy, because JNI libraries bring theirs.
target_link_options(jvm PRIVATE -static-libstdc++ -static-libgcc
  "LINKER:--version-script=${PROJECT_SOURCE_DIR}/src/vm/exports.map" LINKER:--no-undefined
  LINKER:-z,nodelete)
add_custom_command(TARGET jvm POST_BUILD
  COMMAND "${CMAKE_COMMAND}" "-DBASE=${base_jdk}" "-DVM=$<TARGET_FILE:jvm>" "-DNM=${CMAKE_NM}"
          -P "${PROJECT_SOURCE_DIR}/cmake/check_imports.cmake"
  VERBATIM)

add_custom_command(OUTPUT "${BROMO_IMAGE}/release"
  COMMAND "${CMAKE_COMMAND}" "-DBASE=${base_jdk}" "-DIMAGE=${BROMO_IMAGE}"
          -P "${PROJECT_SOURCE_DIR}/cmake/jdk_image.cmake"
  DEPENDS cmake/jdk_image.cmake packaging/jlink packaging/jpackage "${base_jdk}/release"
          "${base_jdk}/bin/java"
  COMMENT "Assembling the JDK in ${BROMO_IMAGE}"
  VERBATIM)
add_custom_target(image DEPENDS "${BROMO_IMAGE}/release")
add_dependencies(image jvm)

set(launchers "${BROMO_IMAGE}/bin")
if(CMAKE_CROSSCOMPILING)
  include(cmake/emulated.cmake)
endif()

include(cmake/snapshot.cmake)
add_custom_target(jdk ALL DEPENDS "${snapshot_log}")
add_dependencies(jdk image)

include(cmake/inspector.cmake)

if(BROMO_CHECKED)
  enable_testing()
  add_subdirectory(tests/unit)
  if(NOT CMAKE_CROSSCOMPILING)  # The sanitizers are installed only for this machine.
    add_subdirectory(tests/concurrency)
    include(cmake/fuzzers.cmake)
  endif()
endif()
