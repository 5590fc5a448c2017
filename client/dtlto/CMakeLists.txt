ltod_sources(sources .)
list(FILTER sources EXCLUDE REGEX "/main\\.c$")
add_library(dtlto STATIC ${sources})
target_link_libraries(dtlto PUBLIC backend PkgConfig::JANSSON)

add_executable(ltod-dtlto main.c)
target_link_libraries(ltod-dtlto PRIVATE dtlto)
set_target_properties(ltod-dtlto PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${LTOD_BIN})
