cmake_minimum_required(VERSION 3.22)
project(cs344 VERSION 0.1.0 LANGUAGES C CXX)

option(CS344_WERROR "Treat compiler warnings as errors" OFF)
option(CS344_PORTABLE "Build for any processor of this architecture, as a package must" OFF)
option(CS344_WITH_OPENCV "Read and write pictures, if OpenCV is installed" ON)
option(BUILD_TESTING "Build the project's tests, if cmocka is installed" ON)

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
set(CMAKE_C_STANDARD 17)
set(CMAKE_C_STANDARD_REQUIRED ON)
set(CMAKE_C_EXTENSIONS OFF)
set(CMAKE_CXX_STANDARD 17)
set(CMAKE_C_FLAGS_RELEASE "-O2")
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

# The build folder has the shape of an installation (bin/, lib/cs344/, share/cs344/), so the program
# finds its parts in the same way in both.
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/bin")
set(CMAKE_ARCHIVE_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/lib/cs344")
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/lib/cs344")

# Fused multiply-adds would make inputs and simulated results differ from machine to machine.
add_compile_options(-Wall -Wextra -ffp-contract=off $<$<BOOL:${CS344_WERROR}>:-Werror>)
add_compile_definitions(_GNU_SOURCE)
include_directories("${PROJECT_SOURCE_DIR}")

include(cmake/Toolkit.cmake)
include(cmake/Dependencies.cmake)
include(cmake/Processor.cmake)
include(cmake/ProblemSets.cmake)
include(cmake/ScriptTests.cmake)
include(cmake/WrapFlags.cmake)

function(add_subdirectories pattern)
  file(GLOB lists CONFIGURE_DEPENDS "${pattern}/CMakeLists.txt")
  foreach(list IN LISTS lists)
    get_filename_component(folder "${list}" DIRECTORY)
    add_subdirectory("${folder}")
  endforeach()
endfunction()

enable_testing()
add_subdirectories(datasets)
add_subdirectories(utils)
add_subdirectories(grader/*)
add_subdirectory(simulator)

# `program` is everything but the tests, which a student need not wait for.
function(add_to_program folder)
  get_directory_property(targets DIRECTORY "${folder}" BUILDSYSTEM_TARGETS)
  foreach(target IN LISTS targets)
    get_target_property(is_on_request ${target} EXCLUDE_FROM_ALL)
    if(NOT is_on_request)
      add_dependencies(program ${target})
    endif()
  endforeach()
  get_directory_property(children DIRECTORY "${folder}" SUBDIRECTORIES)
  foreach(child IN LISTS children)
    add_to_program("${child}")
  endforeach()
endfunction()
add_custom_target(program)
add_to_program("${PROJECT_SOURCE_DIR}")

# A handout has no benchmarks and no tests.
add_subdirectories(benchmarks)
if(BUILD_TESTING AND CMOCKA_FOUND)
  add_subdirectories(tests/*)
endif()

include(cmake/Install.cmake)
