# What the sets of the later tracks require: other styles pass, and what they teach against does not.
set(environment "CS344=$<TARGET_FILE:cs344>" "CS344_CACHE=${PROJECT_BINARY_DIR}/test-cache"
                "CS344_NVCC=${CS344_NVCC}")
add_script_tests(methods SCRIPTS styles)

# Each step of a ladder, on one awkward case.
set(awkward_matmul odd)
set(awkward_transpose edge_33x65)
file(GLOB steps CONFIGURE_DEPENDS "${PROJECT_SOURCE_DIR}/reference/*/steps/*.cu")
foreach(file IN LISTS steps)
  string(REGEX MATCH "([^/]+)/steps/([^/]+)\\.cu$" matched "${file}")
  set(name steps/${CMAKE_MATCH_1}/${CMAKE_MATCH_2})
  add_test(NAME ${name} COMMAND cs344 grade ${CMAKE_MATCH_1} "${file}" --backend sim
                                --case ${awkward_${CMAKE_MATCH_1}})
  set_tests_properties(${name} PROPERTIES ENVIRONMENT "${environment}")
endforeach()
