pkg_check_modules(ZSTD REQUIRED IMPORTED_TARGET GLOBAL libzstd)
ltod_sources(sources .)
add_library(store STATIC ${sources})
target_link_libraries(store PUBLIC proto PkgConfig::ZSTD)
