add_library(cs344_protocol STATIC channel.c debug.c host_memory.c profile.c timing.c)
target_link_libraries(cs344_protocol PUBLIC stdc++)
