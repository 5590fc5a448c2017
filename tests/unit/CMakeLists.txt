# Each <folder>/<name>_test.c is a cmocka program. Its folder names the library
# that it tests.
pkg_check_modules(CMOCKA REQUIRED IMPORTED_TARGET cmocka)
file(GLOB tests CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} */*_test.c)
foreach(source ${tests})
  cmake_path(GET source PARENT_PATH library)
  cmake_path(GET source STEM name)
  add_executable(${library}_${name} ${source})
  target_link_libraries(${library}_${name} ${library} PkgConfig::CMOCKA)
  target_compile_definitions(${library}_${name} PRIVATE
                             LLVM_TOOLS="${LLVM_TOOLS_BINARY_DIR}")
  add_test(NAME unit/${library}/${name} COMMAND ${library}_${name})
endforeach()
