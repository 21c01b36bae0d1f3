# One set of objects, linked twice: against the simulator, to be checked, and against NVIDIA's
# runtime, to be recorded. docs/conformance.md describes both.
file(GLOB device_sources CONFIGURE_DEPENDS *.cu)
file(GLOB device_headers CONFIGURE_DEPENDS *.h *.cuh forms/*.def)
file(GLOB references_headers "${PROJECT_SOURCE_DIR}/utils/old_*.h")
set(streams_flags --default-stream per-thread)
set(later_flags -arch=compute_90)
set(matrices_flags -arch=compute_90)
set(cards_flags -arch=compute_90)
if(CS344_CUDA_VERSION VERSION_LESS 12.2) # which adds two __nv_bfloat16 only on such a card
  set(math_flags -arch=compute_80)
endif()
set(services_flags --extended-lambda)
set(children_flags --extended-lambda -rdc=true)
set(objects "")
foreach(source IN LISTS device_sources)
  get_filename_component(name "${source}" NAME_WE)
  if(NOT "${${name}_flags}" MATCHES -arch)
    list(APPEND ${name}_flags -arch=compute_75)
  endif()
  add_custom_command(
    OUTPUT ${name}.o
    COMMAND "${CS344_NVCC}" --no-compress -std=c++17 -Xcompiler=-fPIC ${${name}_flags}
            -Wno-deprecated-declarations -I . -c tests/conformance/${name}.cu
            -o "${CMAKE_CURRENT_BINARY_DIR}/${name}.o"
    WORKING_DIRECTORY "${PROJECT_SOURCE_DIR}"
    DEPENDS "${source}" ${device_headers} ${${name}_headers}
    VERBATIM)
  list(APPEND objects "${CMAKE_CURRENT_BINARY_DIR}/${name}.o")
endforeach()

add_custom_command(OUTPUT children_link.o
  COMMAND "${CS344_NVCC}" -arch=compute_75 --no-compress -Xcompiler=-fPIC -dlink children.o -o children_link.o
  DEPENDS "${CMAKE_CURRENT_BINARY_DIR}/children.o" VERBATIM)

add_library(conformance_suites STATIC attempts.c operands.c
                                      "${PROJECT_SOURCE_DIR}/datasets/random.c" ${objects})
target_link_libraries(conformance_suites PUBLIC cs344_cuda_headers m)
set_target_properties(conformance_suites PROPERTIES ARCHIVE_OUTPUT_DIRECTORY "${CMAKE_CURRENT_BINARY_DIR}")

add_executable(conformance main.c children_link.o)
target_link_libraries(conformance PRIVATE conformance_suites "${CS344_CUDADEVRT}" cs344_simulator cs344_protocol)
set_target_properties(conformance PROPERTIES LINKER_LANGUAGE CXX
                                             RUNTIME_OUTPUT_DIRECTORY "${CMAKE_CURRENT_BINARY_DIR}")

set(record_commands "")
foreach(suite instructions later matrices cards math programs services children streams capture graphs
              conditionals textures arrays volumes sampling surfaces references devices memory runtime limits)
  set(recording "${CMAKE_CURRENT_SOURCE_DIR}/expected/${suite}.tsv")
  add_test(NAME conformance.${suite} COMMAND conformance check ${suite} "${recording}")
  set_tests_properties(conformance.${suite} PROPERTIES LABELS quick TIMEOUT 300)
  list(APPEND record_commands COMMAND ./conformance_on_gpu record ${suite} > ${suite}.tsv
                              COMMAND "${CMAKE_COMMAND}" -E copy ${suite}.tsv "${recording}")
endforeach()
# A recording is checked whole, so a suite needs the toolkit that has the last of its calls.
set(later_suites graphs memory capture devices conditionals)
set(first_versions 12.2 12.2 12.3 12.4 12.8)
foreach(suite version IN ZIP_LISTS later_suites first_versions)
  if(CS344_CUDA_VERSION VERSION_LESS ${version})
    set_tests_properties(conformance.${suite} PROPERTIES DISABLED TRUE)
  endif()
endforeach()

# NVIDIA's device runtime links only with machine code, so that file is compiled again.
add_custom_target(record_conformance
  COMMAND "${CS344_NVCC}" -arch=native -rdc=true --extended-lambda -std=c++17 -I "${PROJECT_SOURCE_DIR}"
          -c "${CMAKE_CURRENT_SOURCE_DIR}/children.cu" -o children_on_gpu.o
  COMMAND "${CS344_NVCC}" -arch=native -dlink children_on_gpu.o -o children_link_on_gpu.o
  COMMAND "${CS344_NVCC}" --no-device-link $<TARGET_OBJECTS:conformance> children_on_gpu.o
          children_link_on_gpu.o $<TARGET_FILE:conformance_suites> -o conformance_on_gpu
  ${record_commands}
  DEPENDS conformance
  VERBATIM)
