# Each function named test_... in a script here is one test. See tests/cli/harness.sh.

set(environment "CS344=$<TARGET_FILE:cs344>" "CS344_CACHE=${PROJECT_BINARY_DIR}/test-cache"
                "CS344_NVCC=${CS344_NVCC}" "BUILD=${PROJECT_BINARY_DIR}")
add_script_tests(authoring SCRIPTS declarations LABELS quick)
add_script_tests(authoring SCRIPTS folders requirements own_input)
if(LIBARCHIVE_FOUND)
  add_script_tests(authoring SCRIPTS teaching)
endif()

foreach(set batcher smooth warp_reduce)
  add_test(NAME authoring/verify/${set} COMMAND cs344 verify ${set} --mistakes 0)
  set_tests_properties(authoring/verify/${set} PROPERTIES ENVIRONMENT "${environment}")
endforeach()
