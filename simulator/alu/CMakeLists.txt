add_library(cs344_alu OBJECT
  alu.c bits.c carry.c compare.c convert.c extremes.c family.c float.c formats.c fragments.c half.c
  integer.c logic.c matrix_product.c video.c)

# Nobody reads errno or the floating-point flags here, and keeping them up would stop the compiler
# from vectorising the loops over lanes. Neither option changes a result. A register is read as
# whichever type the instruction names, whatever type wrote it.
target_compile_options(cs344_alu PRIVATE -O3 -fno-math-errno -fno-trapping-math -fno-strict-aliasing
                                         ${CS344_SIMD_FLAGS})
target_link_libraries(cs344_alu PUBLIC m)
