file(GLOB sources CONFIGURE_DEPENDS *.c)
add_library(cs344_mutation STATIC ${sources})
target_link_libraries(cs344_mutation PUBLIC cs344_compile)
