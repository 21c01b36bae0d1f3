# Each function named test_... in a script here is one test. See tests/cli/harness.sh.

add_executable(speed_test speed_test.c)
target_link_libraries(speed_test PRIVATE cs344_classroom_basics PkgConfig::CMOCKA)
add_test(NAME classroom/speed COMMAND speed_test)
set_tests_properties(classroom/speed PROPERTIES LABELS quick)

if(NOT LIBARCHIVE_FOUND)
  return()
endif()
set(environment "CS344=$<TARGET_FILE:cs344>" "CS344_CACHE=${PROJECT_BINARY_DIR}/test-cache"
                "CS344_NVCC=${CS344_NVCC}")
list(APPEND environment "STAND_IN_DRIVER=$<TARGET_FILE_DIR:stand_in_driver>" "NEEDS_AVX2=${CS344_SIMD_FLAGS}")
add_script_tests(classroom SCRIPTS downloads rosters adjustments LABELS quick)
add_script_tests(classroom SCRIPTS keys grades released shortcuts exports slurm)
add_script_tests(classroom SCRIPTS deductions estimates gradescope machines term)
add_script_tests(classroom SCRIPTS gpu LABELS gpu SERIAL)
