file(GLOB sources CONFIGURE_DEPENDS *.c)
add_library(cs344_similarity STATIC ${sources})
target_link_libraries(cs344_similarity PUBLIC cs344_render cs344_registry m)
