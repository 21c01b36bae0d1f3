set(environment "CS344=$<TARGET_FILE:cs344>" "CS344_CACHE=${PROJECT_BINARY_DIR}/test-cache"
                "CS344_NVCC=${CS344_NVCC}")
add_script_tests(profile_page SCRIPTS pages)

add_executable(absurd_records_test absurd_records_test.c)
target_link_libraries(absurd_records_test PRIVATE cs344_report PkgConfig::CMOCKA)
add_test(NAME profile_page/absurd_records COMMAND absurd_records_test)
set_tests_properties(profile_page/absurd_records PROPERTIES LABELS quick)
