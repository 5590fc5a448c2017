ltod_sources(sources .)
list(FILTER sources EXCLUDE REGEX "/main\\.c$")
add_library(ld STATIC ${sources})
target_link_libraries(ld PUBLIC client)

add_executable(ld.ltod main.c)
target_link_libraries(ld.ltod PRIVATE ld)
set_target_properties(ld.ltod PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${LTOD_BIN})
add_dependencies(ld.ltod ltod-plugin)
