set(environment "CS344=$<TARGET_FILE:cs344>" "CS344_CACHE=${PROJECT_BINARY_DIR}/test-cache"
                "CS344_NVCC=${CS344_NVCC}")
add_script_tests(profile SCRIPTS advice estimates)

add_executable(model_test model_test.c)
target_link_libraries(model_test PRIVATE cs344_diagnosis PkgConfig::CMOCKA)
target_compile_definitions(model_test PRIVATE "CARDS=\"${PROJECT_SOURCE_DIR}/grader/model/cards/\"")
set_target_properties(model_test PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${CMAKE_CURRENT_BINARY_DIR}")
add_test(NAME profile/model COMMAND model_test)
set_tests_properties(profile/model PROPERTIES LABELS quick)
