# Each function named test_... in a script here is one test. See harness.sh.

# Stands in for NVIDIA's driver, as far as cs344 asks it about the GPU.
add_library(pretend_driver SHARED pretend_driver.c)
set_target_properties(pretend_driver PROPERTIES OUTPUT_NAME cuda SOVERSION 1
                      LIBRARY_OUTPUT_DIRECTORY "${CMAKE_CURRENT_BINARY_DIR}/driver")

set(environment "CS344=$<TARGET_FILE:cs344>" "CS344_CACHE=${PROJECT_BINARY_DIR}/test-cache"
                "PRETEND_DRIVER=$<TARGET_FILE_DIR:pretend_driver>" "CS344_NVCC=${CS344_NVCC}"
                "BUILD=${PROJECT_BINARY_DIR}")
add_script_tests(cli SCRIPTS usage hinting LABELS quick)
add_script_tests(cli SCRIPTS compiling grading limits watching reporting profiling textures checking
                             checking_limits drop_in host_memory resources undefined)
