add_library(set_trial STATIC trial.c)
target_link_libraries(set_trial PUBLIC cs344_registry PkgConfig::CMOCKA)

foreach(set greyscale blur nan_check scan tonemap radix_sort histogram blend batcher smooth
            warp_reduce transpose matmul spmv streams softmax attention)
  add_executable(${set}_test ${set}_test.c)
  target_link_libraries(${set}_test PRIVATE set_trial reference_${set})
  set_target_properties(${set}_test PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/tests")
  add_test(NAME patterns.${set} COMMAND ${set}_test)
  set_tests_properties(patterns.${set} PROPERTIES LABELS quick)
endforeach()

function(add_grid_test pattern grid)
  add_test(NAME one_cause.${pattern}
           COMMAND bash "${CMAKE_CURRENT_SOURCE_DIR}/one_cause.sh" "$<TARGET_FILE:cs344>"
                   "${PROJECT_SOURCE_DIR}/reference/greyscale/solution.cu" "${grid}" ${pattern})
  set_tests_properties(one_cause.${pattern} PROPERTIES
                       ENVIRONMENT "CS344_CACHE=${PROJECT_BINARY_DIR}/test-cache")
endfunction()
add_grid_test(edge_not_written "numCols / 32 + (numCols < 32), numRows / 8 + (numRows < 8)")
add_grid_test(rows_columns_swapped "numRows / 32 + 1, numCols / 8 + 1")

add_executable(inputs_test inputs_test.c)
target_link_libraries(inputs_test PRIVATE set_trial)
target_compile_definitions(inputs_test PRIVATE RECORDED="${CMAKE_CURRENT_SOURCE_DIR}/inputs.txt")
set_target_properties(inputs_test PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/tests")
add_test(NAME sets.inputs COMMAND inputs_test)
