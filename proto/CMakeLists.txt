# What every program shares: messages, framing, settings and small helpers.
pkg_check_modules(BASE REQUIRED IMPORTED_TARGET GLOBAL
                  glib-2.0 nettle libxxhash liblz4 inih)
# Only its library is used: Debian 13 gives a wrong include directory.
pkg_search_module(MSGPACK REQUIRED msgpack-c msgpack)
ltod_sources(sources . base)
add_library(proto STATIC ${sources})
target_link_libraries(proto PUBLIC PkgConfig::BASE ${MSGPACK_LIBRARIES})
add_subdirectory(bitcode)
add_subdirectory(tls)
