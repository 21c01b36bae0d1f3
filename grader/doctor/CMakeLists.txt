add_library(cs344_doctor STATIC doctor.c extras.c gpus.c self_test.c toolchain.c)
target_link_libraries(cs344_doctor PUBLIC cs344_check cs344_classroom_basics cs344_registry cs344_pictures)
target_compile_definitions(cs344_doctor PRIVATE CS344_CUDA_VERSION="${CS344_CUDA_VERSION}")
