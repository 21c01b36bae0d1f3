file(GLOB sources CONFIGURE_DEPENDS *.c)
add_library(cs344_compile STATIC ${sources})
target_link_libraries(cs344_compile PUBLIC cs344_runner ${CMAKE_DL_LIBS} PRIVATE cs344_libasan)
set_property(SOURCE toolkit.c PROPERTY COMPILE_DEFINITIONS CS344_BUILT_WITH_NVCC="${CS344_NVCC}"
             CS344_CUDA_VERSION="${CS344_CUDA_VERSION}")
if(CS344_SIMD_FLAGS)
  set_property(SOURCE processor.c PROPERTY COMPILE_DEFINITIONS CS344_NEEDS_AVX2)
endif()
