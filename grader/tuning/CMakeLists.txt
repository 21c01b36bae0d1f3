file(GLOB sources CONFIGURE_DEPENDS *.c)
add_library(cs344_tuning STATIC ${sources})
target_link_libraries(cs344_tuning PUBLIC cs344_bench cs344_check cs344_report)
