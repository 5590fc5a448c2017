add_library(action STATIC action_output.c)
target_link_libraries(action PUBLIC job store)
target_link_libraries(ltod-worker PRIVATE action)
