# Only the two ends of a shared server's connection load OpenSSL.
pkg_check_modules(OPENSSL REQUIRED IMPORTED_TARGET GLOBAL openssl>=3)
ltod_sources(sources .)
add_library(tls STATIC ${sources})
target_link_libraries(tls PUBLIC proto PkgConfig::OPENSSL)
