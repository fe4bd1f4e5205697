# The structures that threads share without Java code, compiled once more for ThreadSanitizer. What
# else they need comes from the ordinary libraries.
set(tsan_flags ${common_flags} -fno-exceptions -DBROMO_ASSERTIONS=1 -O1 -gline-tables-only
  -fsanitize=thread)
precompile(tsan_flags algorithm array bit cstring memory optional span string vector fmt/core.h)

set(src "${PROJECT_SOURCE_DIR}/src")
file(GLOB_RECURSE watched CONFIGURE_DEPENDS "${src}/threads/*.cpp" "${src}/heap/*.cpp")
list(FILTER watched EXCLUDE REGEX "[.]wide[.]cpp$")
add_library(watched OBJECT ${watched} "${src}/layout/metadata/address_space.cpp"
  "${src}/layout/metadata/metadata_arena.cpp" ../unit/heap/test_heap.cpp)
set_target_properties(watched PROPERTIES EXPORT_COMPILE_COMMANDS OFF)  # Once is enough for tidy.

add_executable(concurrency_test collector_test.cpp structures_test.cpp)
foreach(target watched concurrency_test)
  compile_with(${target} tsan_flags)
  target_include_directories(${target} PRIVATE "${PROJECT_SOURCE_DIR}/tests")
endforeach()

find_package(GTest REQUIRED)
target_link_libraries(concurrency_test PRIVATE
  watched ${libraries_up_to_heapwalk} libdeflate.a GTest::gtest_main -fsanitize=thread)
set_target_properties(concurrency_test PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}")
add_test(NAME concurrency COMMAND concurrency_test --gtest_brief=1)
