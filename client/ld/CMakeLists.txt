ltod_sources(sources .)
add_library(ld STATIC ${sources})
target_link_libraries(ld PUBLIC client)
