# Runs clang's -fthinlto-index= commands through the daemon.
ltod_sources(sources .)
add_library(backend STATIC ${sources})
target_link_libraries(backend PUBLIC ld)
