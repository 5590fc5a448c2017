pkg_check_modules(JANSSON REQUIRED IMPORTED_TARGET GLOBAL jansson)

ltod_sources(sources .)
list(FILTER sources EXCLUDE REGEX "/main\\.c$")
add_library(cli STATIC ${sources})
target_link_libraries(cli PUBLIC backend daemon PkgConfig::JANSSON)

add_executable(ltod-command main.c)
target_link_libraries(ltod-command PRIVATE cli)
set_target_properties(ltod-command PROPERTIES OUTPUT_NAME ltod
                      RUNTIME_OUTPUT_DIRECTORY ${LTOD_BIN})
