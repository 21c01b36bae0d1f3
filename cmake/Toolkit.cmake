# Finds the CUDA Toolkit. The build needs only its headers: nvcc runs when a file is graded.
#
#   CS344_NVCC          the compiler
#   CS344_CUDA_VERSION  such as 13.0
#   CS344_CUDA_INCLUDE  the folder of cuda_runtime_api.h, and cs344_cuda_headers, a target for it
#   CS344_CUDADEVRT     the device runtime, which some tests link

find_program(CS344_NVCC nvcc PATHS "${PROJECT_SOURCE_DIR}/.toolkit/bin" /usr/local/cuda/bin REQUIRED)

execute_process(COMMAND "${CS344_NVCC}" --version OUTPUT_VARIABLE nvcc_banner)
string(REGEX MATCH "release ([0-9]+\\.[0-9]+)" nvcc_release "${nvcc_banner}")
set(CS344_CUDA_VERSION "${CMAKE_MATCH_1}")
if(NOT CS344_CUDA_VERSION VERSION_GREATER_EQUAL 12)
  message(FATAL_ERROR "CS344 Lab needs CUDA 12 or later, and ${CS344_NVCC} is "
                      "'${CS344_CUDA_VERSION}'. docs/install.md says how to get a newer one.")
endif()

# Only the headers that belong to this nvcc will do, whatever else is installed.
file(REAL_PATH "${CS344_NVCC}" nvcc_file)
get_filename_component(nvcc_folder "${nvcc_file}" DIRECTORY)
file(GLOB toolkit_targets "${nvcc_folder}/../targets/*/include")
find_path(cuda_include cuda_runtime_api.h NO_CACHE REQUIRED NO_DEFAULT_PATH
          PATHS ${toolkit_targets} "${nvcc_folder}/../include" /usr/include)
file(REAL_PATH "${cuda_include}" CS344_CUDA_INCLUDE)
message(STATUS "CUDA ${CS344_CUDA_VERSION}: ${CS344_NVCC}")

add_library(cs344_cuda_headers INTERFACE)
target_include_directories(cs344_cuda_headers SYSTEM INTERFACE "${CS344_CUDA_INCLUDE}")

find_library(CS344_CUDADEVRT cudadevrt HINTS "${nvcc_folder}/../lib64" "${nvcc_folder}/../lib")
