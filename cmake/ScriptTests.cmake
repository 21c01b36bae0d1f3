# add_script_tests(<prefix> SCRIPTS <name>... [LABELS <label>...] [SERIAL]) makes a test of each
# function test_... in the scripts <name>.sh. They get the caller's `environment`.

function(add_script_tests prefix)
  cmake_parse_arguments(PARSE_ARGV 1 given "SERIAL" "" "SCRIPTS;LABELS")
  foreach(area IN LISTS given_SCRIPTS)
    set(script "${CMAKE_CURRENT_SOURCE_DIR}/${area}.sh")
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS "${script}")
    file(STRINGS "${script}" functions REGEX "^test_[a-z0-9_]+\\(\\)")
    list(TRANSFORM functions REPLACE "^test_([a-z0-9_]+).*" "\\1")
    foreach(name IN LISTS functions)
      add_test(NAME ${prefix}/${area}/${name} COMMAND "${script}" ${name})
      set_tests_properties(${prefix}/${area}/${name} PROPERTIES ENVIRONMENT "${environment}" TIMEOUT 900
                           SKIP_RETURN_CODE 77 LABELS "${given_LABELS}" RUN_SERIAL ${given_SERIAL})
    endforeach()
  endforeach()
endfunction()
