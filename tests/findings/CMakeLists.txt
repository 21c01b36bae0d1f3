# Every file in the gallery of mistakes, and every correct look-alike and disguised mistake here, gives
# what its first line says. The folder that a file lies in names its set.
file(GLOB files CONFIGURE_DEPENDS "${PROJECT_SOURCE_DIR}/student/mistakes/*/*.cu" correct/*/*.cu
     disguised/*/*.cu)
set(environment "CS344=$<TARGET_FILE:cs344>" "CS344_CACHE=${PROJECT_BINARY_DIR}/test-cache"
                "CS344_NVCC=${CS344_NVCC}")

function(add_findings_test name)
  add_test(NAME findings/${name} COMMAND "${CMAKE_CURRENT_SOURCE_DIR}/findings.sh" ${ARGN})
  set_tests_properties(findings/${name} PROPERTIES ENVIRONMENT "${environment}" TIMEOUT 600)
endfunction()

foreach(file IN LISTS files)
  string(REGEX REPLACE ".*/([^/]+/[^/]+/[^/]+)\\.cu$" "\\1" name "${file}")
  add_findings_test(${name} labelled_file "${file}")
endforeach()
add_findings_test(every_kind_has_an_example every_kind_has_an_example)
set_tests_properties(findings/every_kind_has_an_example PROPERTIES LABELS quick)
add_findings_test(four_bugs_in_two_grades four_bugs_in_two_grades)
foreach(name trace first_finding_has_the_cause missing_output_points_at_the_launch quiet_slips_fail)
  add_findings_test(${name} ${name})
endforeach()

foreach(name program submission drop_in compiler_warnings pasted_characters)
  add_test(NAME findings/details/${name} COMMAND "${CMAKE_CURRENT_SOURCE_DIR}/details.sh" ${name})
  set_tests_properties(findings/details/${name} PROPERTIES ENVIRONMENT "${environment}" TIMEOUT 600)
endforeach()
