# One program for each file of scenarios, compiled as `cs344 grade` compiles a submission.
get_filename_component(toolkit "${CS344_NVCC}/../.." ABSOLUTE)
get_filename_component(real_toolkit "${toolkit}" REALPATH)
add_library(scenario_runner OBJECT run_scenarios.c)
target_link_libraries(scenario_runner PUBLIC PkgConfig::CMOCKA)
target_compile_definitions(scenario_runner PRIVATE
  "TOOLKIT_FOLDER=\"${toolkit}\"" "REAL_TOOLKIT_FOLDER=\"${real_toolkit}\"")

# Adds the object to the list `objects`.
function(compile_scenarios name source)
  set(object "${CMAKE_CURRENT_BINARY_DIR}/${name}.o")
  add_custom_command(OUTPUT "${object}"
    COMMAND "${CS344_NVCC}" -lineinfo -Xcompiler -fPIC -w -I "${PROJECT_SOURCE_DIR}" ${ARGN}
            -c "${CMAKE_CURRENT_SOURCE_DIR}/scenarios/${source}.cu" -o "${object}"
    DEPENDS scenarios/${source}.cu scenario.h scenarios/streams.cuh
            "${PROJECT_SOURCE_DIR}/grader/protocol/record.h"
    VERBATIM)
  set(objects ${objects} "${object}" PARENT_SCOPE)
endfunction()
set(readable -arch=compute_75 -Xfatbin -compress=false)

function(add_scenarios name source)
  if("${ARGN}" MATCHES -arch)
    list(REMOVE_AT readable 0)
  endif()
  compile_scenarios(${name} ${source} ${readable} ${ARGN})
  if("-rdc=true" IN_LIST ARGN)
    set(linked "${CMAKE_CURRENT_BINARY_DIR}/${name}_link.o")
    add_custom_command(OUTPUT "${linked}"
      COMMAND "${CS344_NVCC}" ${readable} -Xcompiler -fPIC -dlink ${objects} -o "${linked}"
      DEPENDS ${objects} VERBATIM)
    list(APPEND objects "${linked}")
    set(device_runtime "${CS344_CUDADEVRT}")
  endif()
  add_executable(scenarios_${name} ${objects})
  set_target_properties(scenarios_${name} PROPERTIES LINKER_LANGUAGE CXX
                        RUNTIME_OUTPUT_DIRECTORY "${CMAKE_CURRENT_BINARY_DIR}")
  target_link_libraries(scenarios_${name} PRIVATE scenario_runner ${device_runtime} cs344_simulator)
  add_test(NAME simulator/${name} COMMAND scenarios_${name})
  set_tests_properties(simulator/${name} PROPERTIES LABELS quick)
endfunction()

foreach(name races benign_races handoffs streams undefined barriers memory language textures
             whole_programs devices pools waits limits sizes)
  add_scenarios(${name} ${name})
endforeach()
# The build that reviews a finding must run the same programs.
add_scenarios(language_unoptimised language -Xcicc -O0)
add_scenarios(benign_races_unoptimised benign_races -Xcicc -O0)
add_scenarios(choices choices)
add_scenarios(choices_unoptimised choices -Xcicc -O0)
add_scenarios(memory_model memory_model)
add_scenarios(local_arrays local_arrays)
add_scenarios(local_arrays_unoptimised local_arrays -Xcicc -O0)
add_scenarios(local_arrays_debuggable local_arrays -G)
foreach(name tensor_cores async_copies)
  add_scenarios(${name} ${name} -arch=compute_80)
  add_scenarios(${name}_unoptimised ${name} -arch=compute_80 -Xcicc -O0)
endforeach()
add_scenarios(unset_host_memory unset_host_memory)
add_scenarios(deadlocks deadlocks)
add_scenarios(hints hints)
add_scenarios(children children -rdc=true)
add_scenarios(graphs graphs)
add_scenarios(host_threads host_threads --default-stream per-thread -Xcompiler -fopenmp)
target_link_options(scenarios_host_threads PRIVATE -fopenmp)
add_scenarios(host_races host_races)
target_sources(scenarios_host_races PRIVATE "${PROJECT_SOURCE_DIR}/grader/worker/host_io.c")

function(add_linking_scenarios)
  compile_scenarios(library linking/library ${readable} -rdc=true)
  compile_scenarios(machine_code linking/machine_code -arch=sm_75)
  compile_scenarios(later_architecture linking/later_architecture -arch=compute_90 -Xfatbin -compress=false)
  add_scenarios(linking linking/linking -rdc=true)
endfunction()
add_linking_scenarios()

add_executable(common_forms_test common_forms_test.c)
target_link_libraries(common_forms_test PRIVATE cs344_simulator_parts cs344_alu cs344_protocol
                      Threads::Threads PkgConfig::GLIB PkgConfig::CMOCKA ${CMAKE_DL_LIBS})
target_compile_definitions(common_forms_test PRIVATE
  "FORMS=\"${CMAKE_CURRENT_SOURCE_DIR}/common_forms.ptx\"")
set_target_properties(common_forms_test PROPERTIES ENABLE_EXPORTS ON
                      RUNTIME_OUTPUT_DIRECTORY "${CMAKE_CURRENT_BINARY_DIR}")
add_test(NAME simulator/common_forms COMMAND common_forms_test)
set_tests_properties(simulator/common_forms PROPERTIES LABELS quick)

add_executable(paths_test paths_test.c generated.c)
target_link_libraries(paths_test PRIVATE cs344_simulator_parts cs344_alu cs344_protocol
                      Threads::Threads PkgConfig::GLIB PkgConfig::CMOCKA ${CMAKE_DL_LIBS})
set_target_properties(paths_test PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${CMAKE_CURRENT_BINARY_DIR}")
add_test(NAME simulator/paths COMMAND paths_test)
add_scenarios(speculation speculation)
