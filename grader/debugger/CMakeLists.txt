file(GLOB sources CONFIGURE_DEPENDS *.c */*.c)
add_library(cs344_debugger STATIC ${sources})
target_link_libraries(cs344_debugger PUBLIC cs344_check cs344_report cs344_registry
                                     PRIVATE cs344_protocol cs344_ptx PkgConfig::LIBEDIT)
