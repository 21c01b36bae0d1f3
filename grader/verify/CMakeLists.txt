file(GLOB sources CONFIGURE_DEPENDS *.c)
add_library(cs344_verify STATIC ${sources})
target_link_libraries(cs344_verify PUBLIC cs344_report cs344_mutation)
