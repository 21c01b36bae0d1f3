foreach(program report_test contender_test comparison_test stand_in_worker)
  add_executable(bench_${program} ${program}.c)
  target_link_libraries(bench_${program} PRIVATE cs344_bench cs344_grading PkgConfig::CMOCKA)
endforeach()
target_link_libraries(bench_stand_in_worker PRIVATE reference_scan)
# The program finds reference/ from its own folder, so a test that does the same lies next to it.
set_target_properties(bench_report_test bench_stand_in_worker PROPERTIES
                      RUNTIME_OUTPUT_DIRECTORY "${CMAKE_CURRENT_BINARY_DIR}")
add_test(NAME bench.report COMMAND bench_report_test)
add_test(NAME bench.contender COMMAND bench_contender_test "$<TARGET_FILE:bench_stand_in_worker>")

add_test(NAME bench.comparison_without_gpu COMMAND bench_comparison_test without_gpu)
add_test(NAME bench.gpu.comparison COMMAND bench_comparison_test on_gpu)
set_tests_properties(bench.gpu.comparison PROPERTIES LABELS gpu SKIP_RETURN_CODE 77 RUN_SERIAL ON)

set(check bash "${CMAKE_CURRENT_SOURCE_DIR}/check.sh" "$<TARGET_FILE:cs344>")
add_test(NAME bench.without_gpu COMMAND ${check} without_gpu)
set_tests_properties(bench.report bench.contender bench.without_gpu PROPERTIES LABELS quick)

foreach(way honest replay side_stream fault)
  add_test(NAME bench.gpu.${way} COMMAND ${check} ${way})
  set_tests_properties(bench.gpu.${way} PROPERTIES LABELS gpu SKIP_RETURN_CODE 77 RUN_SERIAL ON)
endforeach()

foreach(set IN LISTS CS344_SETS)
  if(EXISTS "${PROJECT_SOURCE_DIR}/reference/${set}/tuned.cu")
    add_test(NAME tuned.sim.${set} COMMAND ${check} tuned ${set} sim)
    add_test(NAME tuned.gpu.${set} COMMAND ${check} tuned ${set} gpu)
    set_tests_properties(tuned.gpu.${set} PROPERTIES LABELS gpu SKIP_RETURN_CODE 77)
  endif()
endforeach()
