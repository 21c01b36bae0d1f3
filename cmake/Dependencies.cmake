# The libraries that we link, each found once.
#
#   always                PkgConfig::GLIB (with GIO), PkgConfig::JANSSON, PkgConfig::LIBDW, PkgConfig::LIBEDIT
#   if CMOCKA_FOUND       PkgConfig::CMOCKA
#   if LIBARCHIVE_FOUND   PkgConfig::LIBARCHIVE
#   if OPENCV_FOUND       cs344_opencv (core, imgproc and imgcodecs)

find_package(Threads REQUIRED)
find_package(PkgConfig REQUIRED)
pkg_check_modules(GLIB REQUIRED IMPORTED_TARGET glib-2.0>=2.72 gio-2.0 gio-unix-2.0)
pkg_check_modules(JANSSON REQUIRED IMPORTED_TARGET jansson)
pkg_check_modules(LIBDW REQUIRED IMPORTED_TARGET libdw libelf)
pkg_check_modules(LIBEDIT REQUIRED IMPORTED_TARGET libedit)
pkg_check_modules(CMOCKA IMPORTED_TARGET cmocka)
pkg_check_modules(LIBARCHIVE IMPORTED_TARGET libarchive)

# For libraries that ship no pkg-config file: sets <NAME>_FOUND and defines cs344_<name>.
function(find_plain_package name)
  cmake_parse_arguments(PARSE_ARGV 1 package "" "HEADER" "FOLDERS;LIBRARIES")
  string(TOUPPER "${name}" prefix)
  find_path(${prefix}_INCLUDE "${package_HEADER}" PATH_SUFFIXES ${package_FOLDERS})
  set(files "")
  foreach(library IN LISTS package_LIBRARIES)
    find_library(${library}_LIBRARY ${library})
    list(APPEND files "${${library}_LIBRARY}")
  endforeach()
  if(NOT ${prefix}_INCLUDE OR files MATCHES "-NOTFOUND")
    message(STATUS "Building without ${name}")
    return()
  endif()
  add_library(cs344_${name} INTERFACE)
  target_include_directories(cs344_${name} SYSTEM INTERFACE "${${prefix}_INCLUDE}")
  target_link_libraries(cs344_${name} INTERFACE ${files})
  set(${prefix}_FOUND TRUE PARENT_SCOPE)
endfunction()

if(CS344_WITH_OPENCV)
  find_plain_package(opencv HEADER opencv2/imgcodecs.hpp FOLDERS opencv4 opencv5
                     LIBRARIES opencv_imgcodecs opencv_imgproc opencv_core)
endif()
