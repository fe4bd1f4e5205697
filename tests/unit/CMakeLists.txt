# One test program per layer, from the folder of the same name. It links that layer and those
# before it.
find_package(GTest REQUIRED)
find_package(rapidcheck REQUIRED)
precompile(test_flags span fmt/core.h gtest/gtest.h gmock/gmock.h rapidcheck.h)

foreach(layer IN LISTS layers)
  find_sources(sources ${layer})
  if(sources)
    add_executable(${layer}_test ${sources})
    compile_with(${layer}_test test_flags)
    target_include_directories(${layer}_test PRIVATE "${PROJECT_SOURCE_DIR}/tests")
    target_compile_definitions(${layer}_test PRIVATE "BROMO_BASE_JDK=\"${base_jdk}\"")
    target_link_libraries(${layer}_test PRIVATE
      ${libraries_up_to_${layer}} libdeflate.a GTest::gmock GTest::gtest_main rapidcheck)
    set_target_properties(${layer}_test PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}")
    add_test(NAME ${layer} COMMAND ${layer}_test --gtest_brief=1
      WORKING_DIRECTORY "${PROJECT_SOURCE_DIR}")
  endif()
endforeach()
