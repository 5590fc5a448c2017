# Each <folder>/<name>_fuzz.c is a libFuzzer target. Its folder names the
# library that it tests, and <folder>/<name>_seeds/ may hold first inputs.
# ctest runs a short seeded pass; run the program itself for a long one.

file(GLOB targets CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR}
     */*_fuzz.c */*_fuzz.cpp)
foreach(source ${targets})
  cmake_path(GET source PARENT_PATH library)
  cmake_path(GET source STEM name)
  set(target ${library}_${name})
  add_executable(${target} ${source})
  target_link_libraries(${target} ${library})
  target_link_options(${target} PRIVATE -fsanitize=fuzzer)

  # libFuzzer writes what it finds into the first folder that it is given.
  set(corpus ${CMAKE_CURRENT_BINARY_DIR}/${target}_corpus)
  file(MAKE_DIRECTORY ${corpus})
  string(REGEX REPLACE "_fuzz\\.c(pp)?$" "_seeds" seeds ${source})
  if(EXISTS ${CMAKE_CURRENT_SOURCE_DIR}/${seeds})
    list(APPEND corpus ${CMAKE_CURRENT_SOURCE_DIR}/${seeds})
  endif()
  add_test(NAME fuzz/${library}/${name}
           COMMAND ${target} -seed=1 -runs=20000 -max_total_time=3
                   -malloc_limit_mb=512 -timeout=20 ${corpus})
  if(library STREQUAL bridge) # A refusal leaves all that the reader has made.
    set_tests_properties(fuzz/${library}/${name} PROPERTIES
                         ENVIRONMENT ASAN_OPTIONS=detect_leaks=0)
  endif()
endforeach()
