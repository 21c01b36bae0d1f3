# The style sheets are built in, so that a page can be written wherever the program runs.
file(GLOB sources CONFIGURE_DEPENDS *.c)
foreach(sheet page profile)
  file(READ ${sheet}.css style HEX)
  string(REGEX REPLACE "(..)" "0x\\1," style "${style}")
  file(CONFIGURE OUTPUT ${sheet}_style.c CONTENT "const unsigned char ${sheet}_style[] = {${style}0};\n")
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${sheet}.css)
  list(APPEND sources "${CMAKE_CURRENT_BINARY_DIR}/${sheet}_style.c")
endforeach()

add_library(cs344_render STATIC ${sources})
target_link_libraries(cs344_render PUBLIC cs344_diagnosis PkgConfig::JANSSON)
