# Each function named test_... in a script here is one test. See harness.sh.

# Stands in for NVIDIA's driver, as far as cs344 asks it about the GPU.
add_library(pretend_driver SHARED pretend_driver.c)
set_target_properties(pretend_driver PROPERTIES OUTPUT_NAME cuda SOVERSION 1
                      LIBRARY_OUTPUT_DIRECTORY "${CMAKE_CURRENT_BINARY_DIR}/driver")

set(environment "CS344=$<TARGET_FILE:cs344>" "CS344_CACHE=${PROJECT_BINARY_DIR}/test-cache"
                "PRETEND_DRIVER=$<TARGET_FILE_DIR:pretend_driver>" "CS344_NVCC=${CS344_NVCC}"
                "BUILD=${PROJECT_BINARY_DIR}")
foreach(area usage compiling grading limits hinting watching reporting profiling textures
             checking checking_limits drop_in host_memory resources undefined)
  set(script "${CMAKE_CURRENT_SOURCE_DIR}/${area}.sh")
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS "${script}")
  file(STRINGS "${script}" functions REGEX "^test_[a-z0-9_]+\\(\\)")
  list(TRANSFORM functions REPLACE "^test_([a-z0-9_]+).*" "\\1")
  foreach(name IN LISTS functions)
    add_test(NAME cli/${area}/${name} COMMAND "${script}" ${name})
    set_tests_properties(cli/${area}/${name} PROPERTIES ENVIRONMENT "${environment}" TIMEOUT 600
                         SKIP_RETURN_CODE 77)
    if(area MATCHES "usage|hinting")
      set_tests_properties(cli/${area}/${name} PROPERTIES LABELS quick)
    endif()
  endforeach()
endforeach()
