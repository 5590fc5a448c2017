# Readers of bitcode and objects that need no LLVM.
ltod_sources(sources .)
add_library(bitcode STATIC ${sources})
target_link_libraries(bitcode PUBLIC proto)
