# Builds the sets that problem_sets/order.txt names. A line with a / in it is a folder that cs344
# compiles for itself.
#
#   CS344_LISTED_SETS   all the lines, in course order
#   CS344_SETS          those that are built here
#   cs344_set_modules   lib/cs344/sets/<set>.so, the C of each set that has a set.ini
#   reference_<set>     its reference_calc.c by itself, for tests
#   CS344_SETS_IN_C     the sets that have no set.ini. Their C is cs344_sets_in_c, a part of the
#                       cs344 program, and adapter_<set> is a part of their workers.

set(order_file "${PROJECT_SOURCE_DIR}/problem_sets/order.txt")
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS "${order_file}")
file(STRINGS "${order_file}" CS344_LISTED_SETS REGEX "^[^#]*[^# \t]")
list(TRANSFORM CS344_LISTED_SETS STRIP)
set(CS344_SETS ${CS344_LISTED_SETS})
list(FILTER CS344_SETS EXCLUDE REGEX /)

function(add_declared_set set folder sources)
  set(glue "${PROJECT_BINARY_DIR}/problem_sets/${set}_glue.c")
  add_custom_command(OUTPUT "${glue}" COMMAND write_glue "${folder}/set.ini" ${set} "${glue}"
                     DEPENDS write_glue "${folder}/set.ini" VERBATIM)
  list(REMOVE_ITEM sources "${folder}/reference_calc.c")
  add_library(set_${set} MODULE ${sources} "${glue}")
  target_include_directories(set_${set} PRIVATE "${folder}")
  target_link_libraries(set_${set} PRIVATE cs344_set_support -Wl,-Bsymbolic,-z,defs)
  set_target_properties(set_${set} PROPERTIES PREFIX "" OUTPUT_NAME ${set}
                        LIBRARY_OUTPUT_DIRECTORY "${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/sets")
  add_dependencies(cs344_set_modules set_${set})

  add_library(reference_${set} OBJECT EXCLUDE_FROM_ALL "${folder}/reference_calc.c")
  target_link_libraries(reference_${set} PUBLIC PkgConfig::GLIB m)
endfunction()

add_custom_target(cs344_set_modules)
set(CS344_SETS_IN_C "")
set(sources_in_c "")
foreach(set IN LISTS CS344_SETS)
  set(folder "${PROJECT_SOURCE_DIR}/problem_sets/${set}")
  file(GLOB sources CONFIGURE_DEPENDS "${folder}/*.c")
  if(EXISTS "${folder}/set.ini")
    add_declared_set(${set} "${folder}" "${sources}")
  elseif(EXISTS "${folder}/grader.c" AND EXISTS "${folder}/adapter.cpp")
    list(APPEND CS344_SETS_IN_C ${set})
    list(APPEND sources_in_c ${sources})
    add_library(adapter_${set} STATIC "${folder}/adapter.cpp")
    target_link_libraries(adapter_${set} PRIVATE cs344_cuda_headers)
  else()
    message(FATAL_ERROR "problem_sets/order.txt names '${set}', but ${folder}/set.ini is missing.")
  endif()
endforeach()

if(CS344_SETS_IN_C)
  add_library(cs344_sets_in_c STATIC ${sources_in_c})
  target_link_libraries(cs344_sets_in_c PUBLIC cs344_set_support)
endif()
