add_library(cs344_worker_parts OBJECT calls.c crashes.c exceptions.cpp host_buffers.c life.c signals.c)
set(parts $<TARGET_OBJECTS:cs344_worker_parts>)
set(needs cs344_protocol Threads::Threads ${CMAKE_DL_LIBS})

# Around a submission to a problem set.
add_library(cs344_worker STATIC main.c ${parts})
target_link_libraries(cs344_worker PUBLIC ${needs})
write_wrap_flags(cs344_worker worker.link)

# Around a whole program: on a GPU, and as one shared library with the simulator.
list(APPEND parts $<TARGET_OBJECTS:cs344_model_parts>)
add_library(cs344_program STATIC program.c ${parts})
add_library(cs344_runtime SHARED program.c ${parts})
target_link_libraries(cs344_runtime PRIVATE -Wl,--whole-archive cs344_simulator -Wl,--no-whole-archive ${needs})
target_link_options(cs344_runtime PRIVATE "-Wl,--version-script=${CMAKE_CURRENT_SOURCE_DIR}/runtime.map")

add_custom_command(OUTPUT forwarded.def DEPENDS cs344_runtime VERBATIM
  COMMAND sh -c [["$0" -D --defined-only "$1" | sed -nE 's/.* [TW] (_*cuda.*)/FORWARD(\1)/p' >forwarded.def]]
          "${CMAKE_NM}" $<TARGET_FILE:cs344_runtime>)
add_library(cs344_forwarders STATIC forwarders.c forwarded.def host_io.c)
target_include_directories(cs344_forwarders PRIVATE "${CMAKE_CURRENT_BINARY_DIR}")

add_library(cs344_overlay STATIC overlay.c)
