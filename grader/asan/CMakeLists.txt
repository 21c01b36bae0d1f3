# Goes into what is compiled with -fsanitize=address.
add_library(cs344_asan_start STATIC start.c)
add_library(cs344_libasan INTERFACE)
target_link_libraries(cs344_asan_start PRIVATE cs344_libasan)

# GCC brings AddressSanitizer's library, on most systems. Without it, host memory is not checked.
execute_process(COMMAND "${CMAKE_C_COMPILER}" -print-file-name=libasan.so
                OUTPUT_VARIABLE libasan OUTPUT_STRIP_TRAILING_WHITESPACE)
if(CMAKE_C_COMPILER_ID STREQUAL GNU AND IS_ABSOLUTE "${libasan}" AND EXISTS "${libasan}")
  get_filename_component(libasan "${libasan}" REALPATH)
endif()
# Fedora's is a script for the linker, which the loader cannot read.
if(NOT libasan MATCHES "libasan\\.so\\.[0-9]")
  file(GLOB found /usr/lib64/libasan.so.*.*)
  list(POP_BACK found libasan)
endif()
if(NOT CMAKE_C_COMPILER_ID STREQUAL GNU OR NOT libasan)
  message(STATUS "GCC's libasan was not found, so host memory will not be checked.")
  return()
endif()

target_compile_definitions(cs344_libasan INTERFACE LIBASAN="${libasan}")

add_library(cs344_asan SHARED blocks.c launch.c loader.c operators.cpp releases.c reports.c)
target_compile_options(cs344_asan PRIVATE -fno-omit-frame-pointer)
target_link_libraries(cs344_asan PRIVATE "${libasan}" cs344_protocol ${CMAKE_DL_LIBS} Threads::Threads)
target_link_options(cs344_asan PRIVATE -Wl,-z,initfirst,-z,now
                    "-Wl,--version-script=${CMAKE_CURRENT_SOURCE_DIR}/asan.map")
