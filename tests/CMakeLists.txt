find_package(Catch2 REQUIRED)
find_program(PYTEST NAMES pytest-3 pytest REQUIRED)

add_library(fuzz_targets STATIC fuzz/targets.cpp)
target_link_libraries(fuzz_targets PUBLIC why)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *_test.cpp support/*.cpp)
add_executable(unit_tests ${sources})
set_target_properties(unit_tests PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
set_source_files_properties(support/catch_main.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON
                            SKIP_PRECOMPILE_HEADERS ON)
target_link_libraries(unit_tests PRIVATE cli fuzz_targets
                      $<IF:$<VERSION_LESS:${Catch2_VERSION},3>,Catch2::Catch2,Catch2::Catch2WithMain>)
# The code under test is optimised; optimising the tests would only cost build time.
target_compile_options(unit_tests PRIVATE -O0)
if(NOT CMAKE_UNITY_BUILD)
  target_precompile_headers(unit_tests PRIVATE <filesystem> <map> <unordered_map> <variant>
                            <fmt/format.h> support/catch.hpp)
endif()
if(SLURMTOPO_SANITIZE)
  # These take minutes there, and unwind the stack where a real kill would not.
  set(unit_filter "~[kills]")
endif()
add_test(NAME unit COMMAND unit_tests ${unit_filter} WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})

# The live tests ask it about thousands of jobs at once.
add_executable(ask_model live/ask_model.cpp support/clusters.cpp support/job_trials.cpp)
set_target_properties(ask_model PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
target_link_libraries(ask_model PRIVATE why)
target_compile_options(ask_model PRIVATE -O0)

# A test compares man/ with what this writes.
set_target_properties(write_manual PROPERTIES EXCLUDE_FROM_ALL OFF)

set(programs ${PROJECT_BINARY_DIR})
if(CMAKE_CROSSCOMPILING_EMULATOR)
  set(programs ${PROJECT_BINARY_DIR}/emulated)
  find_program(EMULATOR ${CMAKE_CROSSCOMPILING_EMULATOR} REQUIRED)
  foreach(program slurmtopo write_manual ask_model)
    file(GENERATE OUTPUT ${programs}/${program}
         CONTENT "#!/bin/sh\nexec ${EMULATOR} '$<TARGET_FILE:${program}>' \"$@\"\n"
         FILE_PERMISSIONS OWNER_READ OWNER_WRITE OWNER_EXECUTE)
  endforeach()
endif()

# The live tests mostly wait, so more of them run at once than there are cores.
cmake_host_system_information(RESULT cores QUERY NUMBER_OF_LOGICAL_CORES)
set(workers_of_cli ${cores})
math(EXPR workers_of_live "${cores} + 3")
foreach(suite cli live)
  add_test(NAME ${suite} COMMAND ${PYTEST} -n ${workers_of_${suite}} --durations=5 tests/${suite}
           WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
  set_tests_properties(${suite} PROPERTIES ENVIRONMENT SLURMTOPO=${programs}/slurmtopo)
endforeach()

# scripts/fuzz builds it, with Clang. Other builds only compile it, so that it is checked.
add_library(fuzzer_entry OBJECT fuzz/fuzzer.cpp)
target_link_libraries(fuzzer_entry PRIVATE common)
add_executable(fuzzer EXCLUDE_FROM_ALL $<TARGET_OBJECTS:fuzzer_entry>)
target_link_libraries(fuzzer PRIVATE fuzz_targets)
target_link_options(fuzzer PRIVATE -fsanitize=fuzzer)
