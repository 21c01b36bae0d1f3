file(GLOB sources CONFIGURE_DEPENDS *.c)
add_library(cs344_declaration STATIC ${sources})
target_link_libraries(cs344_declaration PUBLIC cs344_set_support cs344_support)

add_executable(write_glue write_glue/main.c)
target_link_libraries(write_glue PRIVATE cs344_declaration)
set_target_properties(write_glue PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${CMAKE_CURRENT_BINARY_DIR}")
