# Readers for what clients must know of an input without LLVM.
ltod_sources(sources .)
add_library(bitcode STATIC ${sources})
target_link_libraries(bitcode PUBLIC proto)
