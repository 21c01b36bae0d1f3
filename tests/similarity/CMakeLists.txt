foreach(name measure pages pairs)
  add_executable(similarity_${name}_test ${name}_test.c corpus.c)
  target_link_libraries(similarity_${name}_test PRIVATE cs344_similarity PkgConfig::CMOCKA)
  add_test(NAME similarity/${name} COMMAND similarity_${name}_test)
  # One folder below the build folder, it finds share/cs344 as the program does.
  set_target_properties(similarity_${name}_test PROPERTIES
                        RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/tests")
endforeach()
set_tests_properties(similarity/pairs PROPERTIES LABELS quick)
