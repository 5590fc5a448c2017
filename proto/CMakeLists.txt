# What every program shares: messages, framing, settings and small helpers.
pkg_check_modules(BASE REQUIRED IMPORTED_TARGET GLOBAL
                  glib-2.0 nettle libxxhash liblz4 inih)
pkg_search_module(MSGPACK REQUIRED IMPORTED_TARGET GLOBAL msgpack-c msgpack)
ltod_sources(sources . base)
add_library(proto STATIC ${sources})
target_link_libraries(proto PUBLIC PkgConfig::BASE PkgConfig::MSGPACK)
add_subdirectory(tls)
