add_executable(ltod-relay main.c)
target_link_libraries(ltod-relay tls)
set_target_properties(ltod-relay PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${LTOD_PRIVATE})
