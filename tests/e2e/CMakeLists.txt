# Each .test or .sh file in a folder here is one ctest test, which lit runs.
set(LTOD_LIT ${LLVM_TOOLS_BINARY_DIR}/lit --verbose
             --param build=${PROJECT_BINARY_DIR}
             --param llvm=${LLVM_TOOLS_BINARY_DIR}
             --param sanitize=${LTOD_SANITIZE})
file(GLOB_RECURSE tests CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR}
     *.test *.sh)
list(FILTER tests EXCLUDE REGEX "(^|/)(support|Inputs)/")
foreach(test ${tests})
  # Such a test runs in the plain build.
  file(STRINGS ${test} is_plain_only REGEX "UNSUPPORTED: sanitize")
  if(LTOD_SANITIZE AND is_plain_only)
    continue()
  endif()
  cmake_path(REMOVE_EXTENSION test LAST_ONLY OUTPUT_VARIABLE name)
  add_test(NAME e2e/${name}
           COMMAND ${LTOD_LIT} ${CMAKE_CURRENT_SOURCE_DIR}/${test})
  set_tests_properties(e2e/${name} PROPERTIES
                       TIMEOUT 600 SKIP_REGULAR_EXPRESSION "UNSUPPORTED: ltod")
endforeach()
