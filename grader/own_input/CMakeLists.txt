file(GLOB sources CONFIGURE_DEPENDS *.c)
add_library(cs344_own_input STATIC ${sources})
target_link_libraries(cs344_own_input PUBLIC cs344_grading)
