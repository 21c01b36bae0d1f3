# Every set's solution passes and its skeleton fails, in the simulator and on a GPU. Its library
# baseline passes with --allow-library, and not without.
foreach(set IN LISTS CS344_SETS)
  foreach(backend sim gpu)
    set(files solution skeleton)
    if(EXISTS "${PROJECT_SOURCE_DIR}/reference/${set}/library.cu")
      list(APPEND files library)
    endif()
    foreach(file IN LISTS files)
      set(name selfcheck/${backend}/${set}/${file})
      add_test(NAME ${name} COMMAND "${CMAKE_CURRENT_SOURCE_DIR}/check.sh" $<TARGET_FILE:cs344>
                                    ${set} ${file} ${backend}
               WORKING_DIRECTORY "${PROJECT_SOURCE_DIR}")
      set_tests_properties(${name} PROPERTIES SKIP_RETURN_CODE 77 TIMEOUT 900
                           ENVIRONMENT "CS344_CACHE=${PROJECT_BINARY_DIR}/test-cache")
      if(backend STREQUAL gpu)
        set_tests_properties(${name} PROPERTIES LABELS gpu RESOURCE_LOCK gpu)
      endif()
    endforeach()
  endforeach()
endforeach()
