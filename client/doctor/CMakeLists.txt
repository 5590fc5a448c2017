# The checks of `ltod doctor`.
ltod_sources(sources .)
add_library(doctor STATIC ${sources})
target_link_libraries(doctor PUBLIC backend)
