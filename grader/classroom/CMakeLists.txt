# These need no optional library: `cs344 grade` reads key files too, and `doctor` tries the sandbox.
set(basics csv.c folder.c handout.c handout_page.c key.c key_deductions.c sandbox.c speed.c
           speed_estimate.c trial.c)
add_library(cs344_classroom_basics STATIC ${basics})
target_link_libraries(cs344_classroom_basics PUBLIC cs344_bench cs344_report cs344_registry)

if(LIBARCHIVE_FOUND)
  file(GLOB sources CONFIGURE_DEPENDS RELATIVE "${CMAKE_CURRENT_SOURCE_DIR}" *.c)
  list(REMOVE_ITEM sources ${basics})
  add_library(cs344_classroom STATIC ${sources})
  target_link_libraries(cs344_classroom PUBLIC PkgConfig::LIBARCHIVE cs344_similarity)
else()
  add_library(cs344_classroom STATIC missing/missing.c)
endif()
target_link_libraries(cs344_classroom PUBLIC cs344_classroom_basics)

add_executable(confine confine/confine.c)
set_target_properties(confine PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${CMAKE_ARCHIVE_OUTPUT_DIRECTORY}")
