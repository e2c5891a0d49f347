find_package(Catch2 REQUIRED)
find_program(PYTEST NAMES pytest-3 pytest REQUIRED)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *_test.cpp support/*.cpp)
add_executable(unit_tests ${sources})
set_target_properties(unit_tests PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
set_source_files_properties(support/catch_main.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON
                            SKIP_PRECOMPILE_HEADERS ON)
target_link_libraries(unit_tests PRIVATE commands
                      $<IF:$<VERSION_LESS:${Catch2_VERSION},3>,Catch2::Catch2,Catch2::Catch2WithMain>)
# The code under test is optimised; optimising the tests would only cost build time.
target_compile_options(unit_tests PRIVATE -O0)
if(NOT CMAKE_UNITY_BUILD)
  target_precompile_headers(unit_tests PRIVATE <filesystem> <map> <unordered_map> <variant>
                            <fmt/format.h> support/catch.hpp)
endif()

add_test(NAME unit COMMAND unit_tests WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
foreach(suite cli live)
  add_test(NAME ${suite} COMMAND ${PYTEST} tests/${suite} WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
  set_tests_properties(${suite} PROPERTIES ENVIRONMENT SLURMTOPO=$<TARGET_FILE:slurmtopo>)
endforeach()
