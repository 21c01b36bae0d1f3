add_subdirectory(alu)
add_subdirectory(survey)
add_subdirectory(toolkit)

file(GLOB sources CONFIGURE_DEPENDS
  launch_rules.c support/*.c ptx/*.c memory/*.c decode/*.c execute/*.c checkers/*.c checkers/race/*.c runtime/*.c runtime/graphs/*.c runtime/in_kernel/*.c
  meter/*.c speculation/*.c texture/*.c debugger/*.c)
add_library(cs344_simulator_parts OBJECT ${sources} "${PROJECT_SOURCE_DIR}/datasets/random.c")
# GCC would also pack neighbouring fields into vectors, which stalls on the narrow stores before it.
target_compile_options(cs344_simulator_parts PRIVATE -O3 -fno-tree-slp-vectorize -fno-semantic-interposition ${CS344_SIMD_FLAGS})
# Octets are passed to inline functions only, so their calling convention does not matter.
target_compile_options(cs344_simulator_parts PUBLIC -Wno-psabi)
target_link_libraries(cs344_simulator_parts PUBLIC cs344_cuda_headers cs344_model)
target_include_directories(cs344_simulator_parts PRIVATE "${CMAKE_CURRENT_BINARY_DIR}/toolkit")
add_dependencies(cs344_simulator_parts error_words)

# The simulator is linked with a student's code, where a global variable may have any name. So its
# objects become one, in which only the CUDA API and backend.h stay visible.
add_library(cs344_own_memory OBJECT own_memory.c)
set(wrapped malloc calloc realloc free memcpy memmove memset memcmp)
list(TRANSFORM wrapped PREPEND --wrap=)
set(sealed "${CMAKE_CURRENT_BINARY_DIR}/simulator.o")
set(objects $<TARGET_OBJECTS:cs344_simulator_parts> $<TARGET_OBJECTS:cs344_alu>
            $<TARGET_OBJECTS:cs344_model_parts> $<TARGET_OBJECTS:cs344_stand_ins> $<TARGET_OBJECTS:cs344_own_memory>)
add_custom_command(OUTPUT "${sealed}"
  COMMAND "${CMAKE_LINKER}" -r ${wrapped} -o "${sealed}" ${objects}
  COMMAND "${CMAKE_OBJCOPY}" --wildcard -G "cuda*" -G "__cuda*" -G "backend_*" "${sealed}"
  DEPENDS cs344_simulator_parts cs344_alu cs344_model_parts cs344_stand_ins cs344_own_memory ${objects}
  COMMAND_EXPAND_LISTS VERBATIM)

add_library(cs344_simulator STATIC "${sealed}")
set_target_properties(cs344_simulator PROPERTIES LINKER_LANGUAGE C)
target_link_libraries(cs344_simulator PUBLIC cs344_protocol Threads::Threads m)

# The debugger reads PTX with the same parser.
add_library(cs344_ptx STATIC "$<FILTER:$<TARGET_OBJECTS:cs344_simulator_parts>,INCLUDE,/(ptx|support)/[^/]*$>")
set_target_properties(cs344_ptx PROPERTIES LINKER_LANGUAGE C ARCHIVE_OUTPUT_DIRECTORY "${CMAKE_CURRENT_BINARY_DIR}")
