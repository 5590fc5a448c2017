ltod_sources(sources .)
add_library(job STATIC ${sources})
target_link_libraries(job PUBLIC proto)
