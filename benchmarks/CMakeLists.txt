add_executable(plant plant.c)
target_link_libraries(plant PRIVATE cs344_mutation PkgConfig::JANSSON)
set_target_properties(plant PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${CMAKE_CURRENT_BINARY_DIR}")
