# Lays out share/cs344/ in the build folder, and says what an installation and a package hold.

set(data_folders problem_sets reference utils datasets docs editors notebooks student/mistakes)
file(MAKE_DIRECTORY "${PROJECT_BINARY_DIR}/share/cs344/student")
foreach(folder IN LISTS data_folders)
  file(CREATE_LINK "${PROJECT_SOURCE_DIR}/${folder}" "${PROJECT_BINARY_DIR}/share/cs344/${folder}"
       SYMBOLIC)
endforeach()

install(TARGETS cs344 cs344-nvcc RUNTIME DESTINATION bin)
set_target_properties(cs344 cs344-nvcc PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON)
install(DIRECTORY "${CMAKE_ARCHIVE_OUTPUT_DIRECTORY}/" DESTINATION lib/cs344 USE_SOURCE_PERMISSIONS)
# The sources go along: a set's C includes headers from among them, and a handout is made of them.
foreach(folder IN LISTS data_folders ITEMS cmake grader simulator)
  # A handout has no solutions and no gallery.
  install(DIRECTORY "${folder}/" DESTINATION "share/cs344/${folder}" OPTIONAL USE_SOURCE_PERMISSIONS
          PATTERN __pycache__ EXCLUDE)
endforeach()
install(FILES README.md CMakeLists.txt environment.yml .clang-format .gitattributes
        DESTINATION share/cs344 OPTIONAL)
install(PROGRAMS cs344 cs344-nvcc DESTINATION share/cs344)

set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_CONTACT "CS344 Lab")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "CUDA course with a grader that names the line of each bug")
set(CPACK_DEBIAN_PACKAGE_DESCRIPTION "Problem sets, reference solutions and a grader that runs on a \
GPU or,\nwithout one, in a checking simulator. It needs the nvcc of CUDA ${CS344_CUDA_VERSION}:\n\
'cs344 doctor' says how to get one.")
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION education)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_DEPENDS "g++, binutils")
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS bubblewrap)
if(CS344_SIMD_FLAGS)
  # Without CS344_PORTABLE the package needs a processor like this one, so its name says so.
  set(CPACK_DEBIAN_PACKAGE_RELEASE avx2)
endif()
include(CPack)
