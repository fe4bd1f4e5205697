# The targets in tests/fuzzers. The `fuzzers` preset links each with libFuzzer and with only the
# files that they need. The checked build links each with a plain driver and the VM's own libraries.

if(BROMO_FUZZING)
  file(GLOB_RECURSE parsers CONFIGURE_DEPENDS src/base/*.cpp src/classfile/*.cpp src/threads/*.cpp
    src/api/commands/arguments.cpp src/api/attach/operations.cpp src/api/attach/protocol.cpp
    src/cache/file.cpp src/linker/classes/compile_commands.cpp)
  list(APPEND parsers src/api/commands/commands.cpp src/cache/application/folder.cpp
    src/cache/application/merging.cpp src/cache/application/old_records.cpp
    src/cache/snapshot/format.cpp src/vm/options/command_line.cpp src/vm/options/ergonomics.cpp
    src/vm/options/flag_options.cpp src/vm/options/option_sources.cpp src/vm/options/system_properties.cpp
    src/target/x64/disassembler.cpp src/target/x64/frame_stage.cpp
    src/target/x64/signal_context.cpp src/target/x64/spin_pause.cpp)
  file(GLOB_RECURSE readers CONFIGURE_DEPENDS src/layout/*.cpp src/pages/*.cpp src/heapwalk/*.cpp
    src/inspect/*.cpp)
  list(FILTER readers EXCLUDE REGEX "/inspect/(.*/)?(main|profile.*|attach_client|cache_command).cpp$")
  # These look at damaged memory as it lies, and count on a fault where a link leads nowhere.
  set(memory_readers ${readers})
  list(FILTER memory_readers EXCLUDE REGEX "/inspect/(hprof|recordings)/")
  set_source_files_properties(${memory_readers} PROPERTIES
    COMPILE_OPTIONS -fno-sanitize=alignment,bool,enum,null,nonnull-attribute,pointer-overflow)
  # Tracing the comparisons of its edit distance would take most of a run.
  set_source_files_properties(src/base/text.cpp PROPERTIES
    COMPILE_OPTIONS -fno-sanitize-coverage=trace-cmp)
  add_library(fuzzed STATIC ${parsers} ${readers} ${generated_layout} ${generated_pages})
  compile_with(fuzzed vm_flags)
  set(fuzzed_libraries fuzzed dw elf z -fsanitize=fuzzer,address,undefined)
  set(driver libfuzzer_entry)
  set(suffix fuzzer)
else()
  set(fuzzed_libraries ${layer_libraries} inspect)
  set(driver replay)
  set(suffix replay)
endif()

add_library(fuzz_driver OBJECT tests/fuzzers/${driver}.cpp)
compile_with(fuzz_driver vm_flags)
target_include_directories(fuzz_driver PRIVATE tests)

# WRAP names library functions that the target replaces.
function(add_fuzzer name)
  cmake_parse_arguments(PARSE_ARGV 1 fuzzer "" "" "SOURCES;WRAP")
  set(program ${name}_${suffix})
  add_executable(${program} tests/fuzzers/${name}.cpp ${fuzzer_SOURCES})
  compile_with(${program} vm_flags)
  target_include_directories(${program} PRIVATE tests)
  target_link_libraries(${program} PRIVATE fuzz_driver ${fuzzed_libraries} libdeflate.a)
  list(TRANSFORM fuzzer_WRAP PREPEND LINKER:--wrap=)
  target_link_options(${program} PRIVATE -pie ${fuzzer_WRAP})
endfunction()

add_fuzzer(class_files)
add_fuzzer(verifier)
add_fuzzer(options WRAP exit fopen rename)
add_fuzzer(caches)
add_fuzzer(attach_requests WRAP mkostemp)
add_fuzzer(heap_dumps)
add_fuzzer(recordings)
add_fuzzer(cores SOURCES tests/fuzzers/inspector_child.cpp
  WRAP _exit mmap munmap pread __asan_memcpy __asan_memmove)
