file(GLOB sources CONFIGURE_DEPENDS *.c)
add_executable(cs344 ${sources})
target_compile_definitions(cs344 PRIVATE CS344_VERSION="${PROJECT_VERSION}")
target_link_libraries(cs344 PRIVATE cs344_bench cs344_report cs344_registry cs344_pictures PkgConfig::JANSSON)
target_link_libraries(cs344 PRIVATE cs344_check cs344_own_input cs344_verify cs344_doctor cs344_classroom cs344_watch cs344_tuning cs344_debugger)

set(man_page "${PROJECT_BINARY_DIR}/share/man/man1/cs344.1")
file(MAKE_DIRECTORY "${PROJECT_BINARY_DIR}/share/man/man1")
add_custom_command(TARGET cs344 POST_BUILD COMMAND cs344 --man-page > "${man_page}"
                   BYPRODUCTS "${man_page}" VERBATIM)
install(FILES "${man_page}" DESTINATION share/man/man1)
install(FILES completion.bash DESTINATION share/bash-completion/completions RENAME cs344)

# `ctest -L student` grades the learner's files, and skips the sets that have not been started.
foreach(set IN LISTS CS344_SETS)
  add_test(NAME student/${set}
           COMMAND sh -c [[test -e "student/$1/student_func.cu" || exit 77; exec "$0" grade "$1"]]
                   $<TARGET_FILE:cs344> ${set}
           WORKING_DIRECTORY "${PROJECT_SOURCE_DIR}")
  set_tests_properties(student/${set} PROPERTIES LABELS student SKIP_RETURN_CODE 77
                       ENVIRONMENT "CS344_HOME=${PROJECT_SOURCE_DIR}")
endforeach()
