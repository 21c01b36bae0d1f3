# .ci/run installs what these import into build/python/. Any other python3 that has it will do.
foreach(name gallery terminal editor values)
  add_test(NAME debugger/${name} COMMAND env python3 -B "${CMAKE_CURRENT_SOURCE_DIR}/test_${name}.py")
  set_tests_properties(debugger/${name} PROPERTIES
    ENVIRONMENT "CS344=$<TARGET_FILE:cs344>;CS344_CACHE=${PROJECT_BINARY_DIR}/test-cache;CS344_NVCC=${CS344_NVCC}"
    ENVIRONMENT_MODIFICATION "PATH=path_list_prepend:${PROJECT_SOURCE_DIR}/build/python/bin"
    SKIP_REGULAR_EXPRESSION "No module named '(pexpect|debugpy|jsonschema)';env: .+python3.+: No such"
    TIMEOUT 900)
endforeach()
