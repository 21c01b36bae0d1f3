file(GLOB sources CONFIGURE_DEPENDS *.c)
add_library(cs344_diagnosis STATIC ${sources})
target_link_libraries(cs344_diagnosis PUBLIC cs344_compile cs344_model cs344_protocol PkgConfig::LIBDW m)
