file(GLOB sources CONFIGURE_DEPENDS *.c)
add_library(cs344_watch STATIC ${sources})
target_link_libraries(cs344_watch PUBLIC cs344_check cs344_report cs344_registry cs344_tuning)
