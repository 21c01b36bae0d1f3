# cs344_set_support: what a set's C calls. cs344_registry: finding sets, running their C, and the
# way of their calls to a worker.

set(support call.c compare.c elements.c products.c scans.c)
add_library(cs344_set_support STATIC ${support})
target_link_libraries(cs344_set_support PUBLIC cs344_datasets PkgConfig::GLIB m)

set(declarations "")
set(lines "")
foreach(set IN LISTS CS344_LISTED_SETS)
  if(set IN_LIST CS344_SETS_IN_C)
    string(APPEND declarations "extern const struct problem_set ${set}_set;\n")
    string(APPEND lines "{\"${set}\", &${set}_set}, ")
  else()
    string(APPEND lines "{\"${set}\", NULL}, ")
  endif()
endforeach()
file(CONFIGURE OUTPUT order.c CONTENT [[
// Generated from problem_sets/order.txt.
#include "grader/sets/registry.h"
@declarations@
const struct listed_set listed_sets[] = {@lines@{0}};
]] @ONLY)

file(GLOB sources CONFIGURE_DEPENDS RELATIVE "${CMAKE_CURRENT_SOURCE_DIR}" *.c)
list(REMOVE_ITEM sources ${support})
add_library(cs344_registry STATIC ${sources} "${CMAKE_CURRENT_BINARY_DIR}/order.c")
target_link_libraries(cs344_registry PUBLIC $<TARGET_NAME_IF_EXISTS:cs344_sets_in_c> cs344_declaration
                      cs344_compile ${CMAKE_DL_LIBS})
add_dependencies(cs344_registry cs344_set_modules)

# A set's C is linked with the very GLib that run_set has, which needs no development files.
list(TRANSFORM GLIB_INCLUDE_DIRS PREPEND "-I" OUTPUT_VARIABLE glib_words)
file(REAL_PATH "${pkgcfg_lib_GLIB_glib-2.0}" glib_file)
get_filename_component(glib_folder "${glib_file}" DIRECTORY)
list(APPEND glib_words "-L${glib_folder}" "-l:libglib-2.0.so.0")
list(JOIN glib_words "|" glib_words)
set_source_files_properties(compiling.c PROPERTIES COMPILE_DEFINITIONS "GLIB_WORDS=\"${glib_words}\"")

add_executable(run_set run_set/main.c)
target_link_libraries(run_set PRIVATE cs344_registry)
set_target_properties(run_set PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${CMAKE_ARCHIVE_OUTPUT_DIRECTORY}")
