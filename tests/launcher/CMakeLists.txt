foreach(check builds_when_needed asks_before_sudo runs_after_autocrlf follows_environment_file)
  add_test(NAME launcher.${check}
           COMMAND bash "${CMAKE_CURRENT_SOURCE_DIR}/check.sh" ${check} "${CS344_NVCC}")
endforeach()
