cmake_minimum_required(VERSION 3.22)
set(CMAKE_CXX_FLAGS_RELEASE "-O2 -ftree-vectorize -DNDEBUG" CACHE STRING "Flags of a Release build")
project(slurmtopo VERSION 0.2.0 LANGUAGES CXX
        DESCRIPTION "Check, explain and safely roll out Slurm configs")

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
endif()
string(COMPARE NOTEQUAL "${CMAKE_BUILD_TYPE}" Debug is_for_use)

option(BUILD_TESTING "Build the tests, which need Catch2 and pytest" OFF)
option(SLURMTOPO_SANITIZE "Build with AddressSanitizer and UndefinedBehaviorSanitizer" OFF)
# A Debug build is for editing: a file at a time, with precompiled headers.
option(CMAKE_UNITY_BUILD "Compile many files as one, which is several times quicker" ${is_for_use})

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_UNITY_BUILD_BATCH_SIZE 24)

set(Boost_USE_STATIC_LIBS ON)
find_package(Boost 1.74 REQUIRED CONFIG COMPONENTS program_options)
find_package(pegtl 3.2 REQUIRED)
find_package(nlohmann_json 3.11 REQUIRED)
find_package(fmt 9 REQUIRED)
find_library(YAML_LIBRARY libyaml.a REQUIRED)
# Used as headers: toml++'s own CMake package would link its shared library.
find_path(TOML_HEADERS toml++/toml.h REQUIRED)
find_path(ROBIN_MAP_HEADERS tsl/robin_map.h REQUIRED)

add_library(common INTERFACE)
target_include_directories(common INTERFACE ${PROJECT_SOURCE_DIR})
target_include_directories(common SYSTEM INTERFACE ${TOML_HEADERS} ${ROBIN_MAP_HEADERS})
target_compile_definitions(common INTERFACE SLURMTOPO_VERSION="${PROJECT_VERSION}")
# Designated initializers leave members at their defaults on purpose.
target_compile_options(common INTERFACE -Wall -Wextra -Wpedantic -Wshadow
                       -Wno-missing-field-initializers -ffunction-sections -fdata-sections)
if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU" AND CMAKE_CXX_COMPILER_VERSION VERSION_LESS 13)
  # GCC 12 sees overlapping copies in its own std::string.
  target_compile_options(common INTERFACE -Wno-restrict)
endif()
target_link_options(common INTERFACE -Wl,--gc-sections)
target_link_libraries(common INTERFACE taocpp::pegtl nlohmann_json::nlohmann_json
                      $<IF:$<BOOL:${CMAKE_UNITY_BUILD}>,fmt::fmt-header-only,fmt::fmt>)
if(SLURMTOPO_SANITIZE)
  target_compile_options(common INTERFACE -fsanitize=address,undefined -fno-sanitize-recover=all)
  # Relocating the sanitizers' tables would take half of each short run.
  target_link_options(common INTERFACE -fsanitize=address,undefined -no-pie)
elseif(CMAKE_UNITY_BUILD)
  # One file that runs on any Linux, and starts in a fraction of the time.
  target_link_options(common INTERFACE -static)
endif()
if(SLURMTOPO_SANITIZE OR NOT is_for_use)
  target_compile_definitions(common INTERFACE _GLIBCXX_ASSERTIONS)
endif()

# add_layer(NAME DIRECTORY DEPENDENCY...): a library of every source below the directory.
function(add_layer name directory)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${directory}/*.cpp)
  add_library(${name} STATIC ${sources})
  target_link_libraries(${name} PUBLIC ${ARGN})
  if(CMAKE_UNITY_BUILD)
    return()
  elseif(name STREQUAL "model")
    target_precompile_headers(model PRIVATE <algorithm> <chrono> <deque> <filesystem> <functional>
                              <map> <memory> <memory_resource> <optional> <set> <span> <string>
                              <unordered_map> <unordered_set> <variant> <vector> <fmt/format.h>
                              <boost/container/small_vector.hpp>)
  else()
    target_precompile_headers(${name} REUSE_FROM model)
  endif()
endfunction()

add_layer(model model common Boost::headers)
add_layer(parsers parsers model ${YAML_LIBRARY})
add_layer(lint lint parsers)
add_layer(output tools/output lint)
add_layer(system tools/system parsers)
add_layer(diff tools/diff output)
add_layer(gen tools/gen output)
add_layer(node tools/node output)
add_layer(why tools/why output)
add_layer(apply tools/apply diff system)
add_layer(cli tools/cli apply gen node why Boost::program_options)

if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU")
  # A PEGTL grammar is many small functions. With them inlined, gen is a tenth quicker.
  set_source_files_properties(parsers/inventory/json_scan.cpp PROPERTIES COMPILE_OPTIONS
                              "-finline-limit=1000;--param=inline-unit-growth=200")
endif()

include(cmake/rule_list.cmake)

add_executable(slurmtopo tools/main.cpp)
target_link_libraries(slurmtopo PRIVATE cli)

file(GLOB_RECURSE manual_sources CONFIGURE_DEPENDS tools/manual/*.cpp)
add_executable(write_manual EXCLUDE_FROM_ALL ${manual_sources})
target_link_libraries(write_manual PRIVATE cli)
add_custom_target(manual COMMAND write_manual WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})

include(cmake/packaging.cmake)

if(BUILD_TESTING)
  enable_testing()
  add_subdirectory(tests)
endif()
